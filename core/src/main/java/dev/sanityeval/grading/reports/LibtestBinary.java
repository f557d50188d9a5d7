package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.TestStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The results of one Rust test binary.
 *
 * <p>It writes a test's name, its outcome and the line ending apart, so what a test prints past the
 * capture can land between them. The list of failures and the counts at the end then decide.
 */
final class LibtestBinary {
  private static final Pattern NAME =
      Pattern.compile("test (\\S++)(?: - should panic)? \\.\\.\\. ");
  private static final Pattern OUTCOME =
      Pattern.compile("(ok|FAILED|ignored)(?:, .*| [<(].*[>)])?");

  private static final class Test {
    private final String name;

    /** From a line that holds nothing else. */
    private @Nullable TestStatus stated;

    /**
     * From the end of a line with other text, which a test may have printed just before a crash.
     */
    private @Nullable TestStatus likely;

    private Test(String name) {
      this.name = name;
    }
  }

  private final TestReport report;
  private final String suite;
  private final int announced;
  private final List<Test> tests = new ArrayList<>();
  private final Set<String> listed = new HashSet<>();
  private boolean inCapturedOutput;

  LibtestBinary(TestReport report, String suite, int announced) {
    this.report = report;
    this.suite = suite;
    this.announced = announced;
  }

  void read(String line) {
    if (tests.size() >= announced && (line.equals("failures:") || line.equals("successes:"))) {
      inCapturedOutput = true;
      listed.clear();
    } else if (!inCapturedOutput) {
      readResult(line);
    } else if (line.startsWith("    ") && listed.size() <= tests.size()) {
      listed.add(line.strip());
    }
  }

  private void readResult(String line) {
    String name = null;
    int end = 0;
    for (Matcher found = NAME.matcher(line); found.find(); end = found.end()) {
      name = found.group(1);
    }
    if (name != null) {
      if (!tests.isEmpty() && tests.getLast().stated == null) {
        tests.getLast().stated = tests.getLast().likely;
      }
      tests.add(new Test(name));
      if (tests.size() > ReportLimits.MAX_TESTS) {
        report.refuse(ReportLimits.TOO_MANY_TESTS);
      }
    } else if (tests.isEmpty()) {
      return;
    }
    Test test = tests.getLast();
    String rest = line.substring(end);
    Matcher outcome = OUTCOME.matcher(rest);
    if (name != null && outcome.matches()) {
      test.stated = statusOf(outcome.group(1));
    } else if (rest.endsWith("FAILED") && (test.stated == null || rest.equals("FAILED"))) {
      test.stated = TestStatus.FAILED;
    } else if (rest.endsWith("ok")) {
      test.likely = TestStatus.PASSED;
    } else if (name != null && outcome.lookingAt()) {
      test.likely = statusOf(outcome.group(1));
    }
  }

  private static TestStatus statusOf(String word) {
    return switch (word) {
      case "ok" -> TestStatus.PASSED;
      case "ignored" -> TestStatus.SKIPPED;
      default -> TestStatus.FAILED;
    };
  }

  /** Takes the counts of the summary line. They change nothing unless they all fit. */
  void confirm(int passed, int failed, int ignored) {
    List<TestStatus> statuses = new ArrayList<>();
    for (Test test : tests) {
      TestStatus seen = test.stated == null ? test.likely : test.stated;
      if (failed > 0 && listed.contains(test.name)) {
        statuses.add(TestStatus.FAILED);
      } else {
        statuses.add(ignored > 0 && seen == TestStatus.SKIPPED ? seen : TestStatus.PASSED);
      }
    }
    if (Collections.frequency(statuses, TestStatus.PASSED) == passed
        && Collections.frequency(statuses, TestStatus.FAILED) == failed
        && Collections.frequency(statuses, TestStatus.SKIPPED) == ignored) {
      for (int i = 0; i < tests.size(); i++) {
        tests.get(i).stated = statuses.get(i);
      }
    }
  }

  /** Reports each test whose outcome is known. */
  void end() {
    for (Test test : tests) {
      if (test.stated != null) {
        report.add(suite, "", test.name, test.stated);
      }
    }
  }
}
