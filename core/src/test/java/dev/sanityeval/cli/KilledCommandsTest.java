package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.UnfinishedFolder;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test writes what a kill leaves, and runs the command again. ShardsTest kills a merge. */
class KilledCommandsTest extends ProjectTest {
  private Set<String> files(String folder) throws IOException {
    return FileOps.filesBelow(project.dir.resolve(folder)).keySet();
  }

  @ParameterizedTest
  @CsvSource({"init add -o work, 0", "run add -w work --no-sandbox, 1"})
  void aHalfFilledWorkspaceIsFinishedUnlessSomeoneHasWorkedInIt(String command, int code)
      throws IOException {
    project.write("work/" + UnfinishedFolder.MARK, "");
    project.write("work/README.md", "");
    project.write("work/add.sh", "my work");
    assertThat(project.sanity(command + " --tasks-dir tasks").exits(2).err())
        .contains("add.sh in it");
    assertThat(project.read("work/add.sh")).isEqualTo("my work");

    project.write("work/add.sh", "add() { ec");
    project.sanity(command + " --tasks-dir tasks").exits(code);

    assertThat(files("work")).containsExactly("README.md", "add.sh", "public_test.sh", "run.sh");
    assertThat(project.read("work/add.sh")).isEqualTo(project.read("tasks/shell/add/add.sh"));
  }

  @Test
  void theDraftOfAKilledTaskCommandIsNoTaskAndGoesWithTheNextOne() throws IOException {
    project.write("tasks/sanity-4194305-1/scratch.lock", "");
    project.write("tasks/sanity-4194305-1/tasks/shell/new/task.toml", "slug = \"ne");
    project.sanity("list --tasks-dir tasks").exits(0);

    project.sanity("task new shell/new --tasks-dir tasks").exits(0);

    assertThat(files("tasks"))
        .contains("shell/new/task.toml")
        .allMatch(path -> path.startsWith("shell/"));
  }

  @Test
  void aKilledExportOrReportLeavesNothingOnceItIsRepeated() throws IOException {
    project.eval("noop", "").exits(0);
    project.write("exported/." + Blake3.key("trials.csv") + ".1.partial", "half");
    project.write("exported/page.html", "<html");
    project.write("out/.report.html.partial", "<html");

    project.sanity("export out --format csv -o exported/trials.csv").exits(0);
    project.sanity("report out -o exported/page.html").exits(0);
    project.sanity("report out").exits(0);

    assertThat(files("exported")).containsExactly("page.html", "trials.csv");
    assertThat(project.read("exported/page.html")).isEqualTo(project.read("out/report.html"));
    project.sanity("verify out --tasks-dir tasks").exits(0);
  }
}
