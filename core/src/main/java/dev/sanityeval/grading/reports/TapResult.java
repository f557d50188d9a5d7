package dev.sanityeval.grading.reports;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.trial.TestStatus;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of TAP that says "ok" or "not ok".
 *
 * @param number -1 if it has none
 * @param dashed whether a dash comes before its name, as runners write it
 */
record TapResult(TestStatus status, long number, String name, boolean dashed, Place place) {
  /** Where in its line a result starts. */
  enum Place {
    START,
    /** After text that was printed with no line ending. */
    AFTER_TEXT,
    /** After text that starts as a comment or an indented line does. */
    AFTER_COMMENT
  }

  private static final Pattern RESULT =
      Pattern.compile("(?s)(not )?ok(?:\\s++(\\d{1,18}+))?(?:\\s++(.*))?");
  private static final Pattern DIRECTIVE = Pattern.compile("(?i)(?:^|\\s)#\\s*+(skip|todo|time=)");
  private static final Pattern[] STARTS = {
    Pattern.compile("(?:not )?ok \\d++ - "),
    Pattern.compile("(?:not )?ok - "),
    Pattern.compile("(?:not )?ok \\d++(?: |$)")
  };

  /** The result that is the whole line. */
  static Optional<TapResult> of(String line) {
    return parse(line, Place.START);
  }

  /** A result that follows other text in the line. */
  static Optional<TapResult> within(String line) {
    if (line.indexOf("ok ", 1) < 0) {
      return Optional.empty();
    }
    boolean comment = line.startsWith("#") || Character.isWhitespace(line.charAt(0));
    for (Pattern start : STARTS) {
      Matcher found = start.matcher(line);
      // The "ok" of a leading "not ok" is not a second result.
      if (found.find(line.startsWith("not ok") ? "not ok".length() : 1)) {
        return parse(
            line.substring(found.start()), comment ? Place.AFTER_COMMENT : Place.AFTER_TEXT);
      }
    }
    return Optional.empty();
  }

  private static Optional<TapResult> parse(String text, Place place) {
    if (!text.startsWith("ok") && !text.startsWith("not ok")) {
      return Optional.empty();
    }
    Matcher result = RESULT.matcher(text);
    if (!result.matches()) {
      return Optional.empty();
    }
    TestStatus status = result.group(1) == null ? TestStatus.PASSED : TestStatus.FAILED;
    String name = requireNonNullElse(result.group(3), "");
    Matcher directive = DIRECTIVE.matcher(name);
    if (directive.find()) {
      status = directive.group(1).endsWith("=") ? status : TestStatus.SKIPPED;
      name = name.substring(0, directive.start());
    }
    boolean dashed = name.equals("-") || name.startsWith("- ");
    long number = result.group(2) == null ? -1 : Long.parseLong(result.group(2));
    return Optional.of(
        new TapResult(status, number, (dashed ? name.substring(1) : name).strip(), dashed, place));
  }

  boolean isNumbered() {
    return number >= 0;
  }
}
