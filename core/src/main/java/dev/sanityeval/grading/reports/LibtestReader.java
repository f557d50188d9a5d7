package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.ExitStatus;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rust's test binaries as cargo runs them. Doc tests belong to the solution, and do not count.
 *
 * <p>Cargo names each binary on stderr and the binary reports on stdout, so this reads both, in the
 * order written. Any of their lines may follow text that was printed with no line ending.
 */
final class LibtestReader implements TestReportReader {
  private static final Pattern TARGET = Pattern.compile("     Running (?:unittests )?(\\S++) \\(");
  private static final Pattern START = Pattern.compile("running (\\d{1,9}) tests?$");
  private static final Pattern SUMMARY =
      Pattern.compile(
          "test result: (?:ok|FAILED)(?:\\. (\\d{1,9}) passed; (\\d{1,9}) failed; (\\d{1,9}) ignored)?");

  private final TestReport report;
  private String suite = "";
  private boolean inDocTests;
  private @Nullable LibtestBinary running;
  private boolean cutShort;

  LibtestReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    if (report.refusal().isEmpty() && !readTarget(line)) {
      readBinary(line);
    }
    return line + "\n";
  }

  private boolean readTarget(String line) {
    boolean docTests = line.contains("   Doc-tests ");
    if (!docTests && !line.contains("     Running ")) {
      return false;
    }
    Matcher target = TARGET.matcher(line);
    if (!docTests && !(line.endsWith(")") && target.find())) {
      return false;
    }
    endWithoutSummary();
    inDocTests = docTests;
    suite = docTests ? "" : target.group(1);
    return true;
  }

  private void readBinary(String line) {
    Matcher summary = SUMMARY.matcher(line);
    if (running == null) {
      Matcher start = START.matcher(line);
      if (start.find()) {
        running = new LibtestBinary(report, suite, Integer.parseInt(start.group(1)));
      }
    } else if (summary.find()) {
      if (summary.group(1) != null) {
        running.confirm(
            Integer.parseInt(summary.group(1)),
            Integer.parseInt(summary.group(2)),
            Integer.parseInt(summary.group(3)));
      }
      running.end();
      running = null;
    } else if (!inDocTests) {
      running.read(line);
    }
  }

  private void endWithoutSummary() {
    if (running != null) {
      cutShort = true;
      running.end();
      running = null;
    }
  }

  @Override
  public void finish(ExitStatus exit) {
    endWithoutSummary();
    report.finish(!cutShort);
  }
}
