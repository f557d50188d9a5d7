package dev.sanityeval.grading.reports;

import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;

/** The top level of a TAP stream, or of several printed one after another. */
final class TapReader implements TestReportReader {
  private static final Pattern RESULT =
      Pattern.compile("(?s)(not )?ok(?:\\s+(\\d+))?(?:\\s+(.*))?");
  private static final Pattern DIRECTIVE = Pattern.compile("(?i)(?:^|\\s)#\\s*(skip|todo|time=)");
  private static final Pattern PLAN = Pattern.compile("1\\.\\.(\\d{1,9})\\s*(?:#.*)?");

  private final TestReport report;
  private long planned;
  private long results;
  private boolean bailedOut;

  TapReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    if (line.startsWith("ok") || line.startsWith("not ok")) {
      result(RESULT.matcher(line));
    } else if (line.startsWith("1..")) {
      Matcher plan = PLAN.matcher(line);
      planned += plan.matches() ? Long.parseLong(plan.group(1)) : 0;
    }
    bailedOut |= line.startsWith("Bail out!");
    return line + "\n";
  }

  private void result(Matcher result) {
    if (!result.matches()) {
      return;
    }
    results++;
    TestStatus status = result.group(1) == null ? TestStatus.PASSED : TestStatus.FAILED;
    String name = requireNonNullElse(result.group(3), "");
    Matcher directive = DIRECTIVE.matcher(name);
    if (directive.find()) {
      status = directive.group(1).endsWith("=") ? status : TestStatus.SKIPPED;
      name = name.substring(0, directive.start());
    }
    name = (name.equals("-") || name.startsWith("- ") ? name.substring(1) : name).strip();
    String number = requireNonNullElse(result.group(2), Long.toString(results));
    report.add("", "", name.isEmpty() ? "test " + number : name, status);
  }

  @Override
  public void finish(ExitStatus exit) {
    report.finish(!bailedOut && planned == results);
  }
}
