package dev.sanityeval.grading.reports;

import java.util.Locale;

/** The limits of a test report. A report past one is refused by name, and never cut short. */
public final class ReportLimits {
  public static final int MAX_TESTS = 250_000;

  /** Of one test's name, with its suite and its group. */
  public static final int MAX_NAME_LENGTH = 200_000;

  /** Of one line on a stream that holds a report of lines. */
  public static final int MAX_LINE_BYTES = 8 << 20;

  /** Of all report files together, and also of all names together. */
  public static final int MAX_REPORT_BYTES = 128 << 20;

  static final String TOO_MANY_TESTS =
      String.format(Locale.ROOT, "the report has more than the limit of %,d tests", MAX_TESTS);
  static final String LINE_TOO_LONG =
      "a line of the report is longer than the limit of %d MiB".formatted(MAX_LINE_BYTES >> 20);
  static final String NAMES_TOO_LONG =
      "the tests' names take more than the limit of %d MiB".formatted(MAX_REPORT_BYTES >> 20);

  private ReportLimits() {}

  static String nameTooLong(String start) {
    return String.format(
        Locale.ROOT,
        "the name of test \"%s\" is longer than the limit of %,d characters",
        start,
        MAX_NAME_LENGTH);
  }

  static String filesTooLarge(String file) {
    return "with %s, the report is larger than the limit of %d MiB"
        .formatted(file, MAX_REPORT_BYTES >> 20);
  }
}
