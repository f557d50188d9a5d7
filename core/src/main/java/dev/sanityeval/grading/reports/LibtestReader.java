package dev.sanityeval.grading.reports;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;

/** Rust's test binaries as cargo runs them. Doc tests belong to the solution, and do not count. */
final class LibtestReader implements TestReportReader {
  private static final Pattern TARGET = Pattern.compile("Running (?:unittests )?(\\S+) \\(.*\\)");
  private static final Pattern RESULT =
      Pattern.compile("test (\\S+)(?: - should panic)? \\.\\.\\. (ok|FAILED|ignored)\\b.*");

  private final TestReport report;
  private String suite = "";
  private boolean inDocTests;
  private boolean running;
  private boolean cutShort;
  private boolean inCapturedOutput;

  LibtestReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    if (line.startsWith("test result: ")) {
      running = false;
      inCapturedOutput = false;
    } else if (line.startsWith("     Running ") || line.startsWith("   Doc-tests ")) {
      Matcher target = TARGET.matcher(line.strip());
      inDocTests = !target.matches();
      suite = inDocTests ? "" : target.group(1);
      cutShort |= running;
      running = false;
      inCapturedOutput = false;
    } else if (line.equals("failures:") || line.equals("successes:")) {
      inCapturedOutput = true;
    } else if (!inCapturedOutput && line.matches("running \\d+ tests?")) {
      running = true;
    } else if (running && !inCapturedOutput && !inDocTests && line.startsWith("test ")) {
      result(RESULT.matcher(line));
    }
    return line + "\n";
  }

  private void result(Matcher result) {
    if (result.matches()) {
      TestStatus status =
          switch (result.group(2)) {
            case "ok" -> TestStatus.PASSED;
            case "ignored" -> TestStatus.SKIPPED;
            default -> TestStatus.FAILED;
          };
      report.add(suite, "", result.group(1), status);
    }
  }

  @Override
  public void finish(ExitStatus exit) {
    report.finish(!running && !cutShort);
  }
}
