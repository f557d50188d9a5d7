package dev.sanityeval.grading.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.ReportFilePattern;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressFileTest {
  @Test
  void aTestIsNotCountedTwiceWhereOnlyTheProgressFileNamesItsFile(@TempDir Path folder)
      throws IOException {
    String suite = "<testsuite name=\"\"><testcase %s name=\"%s\"/></testsuite>";
    Files.writeString(folder.resolve("report.xml"), suite.formatted("", "reported"));
    Files.writeString(
        folder.resolve("progress"),
        suite.formatted("file=\"a.js\"", "reported") + suite.formatted("file=\"b.js\"", "lost"));
    TestReport report = new TestReport("/workspace");

    new JunitReader(
            report,
            new ReportFiles(
                folder, new ReportFilePattern("report.xml"), new ReportFilePattern("progress")))
        .finish(new ExitStatus(ExitStatus.Reason.EXITED, 1, Duration.ZERO));

    assertThat(report.namesWith(TestStatus.PASSED)).containsExactly("reported", "lost");
  }
}
