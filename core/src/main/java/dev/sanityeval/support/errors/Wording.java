package dev.sanityeval.support.errors;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Phrases that many messages share. */
public final class Wording {
  private static final int MAX_LISTED = 20;
  private static final Pattern CONTROLS =
      Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");
  private static final Pattern BLANKS = Pattern.compile("\\s+");

  private Wording() {}

  /** A hint for an unknown name: the closest known name, or else a list of the known names. */
  public static String suggest(String unknown, Collection<String> known) {
    if (known.isEmpty()) {
      return "None is defined.";
    }
    String typed = shorten(unknown, 100).toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    String nearest = Collections.min(known, Comparator.comparing(n -> distance.apply(typed, n)));
    if (distance.apply(typed, nearest) <= Math.max(2, typed.length() / 2)) {
      return "Did you mean \"" + nearest + "\"?";
    }
    return "Choose from: " + list(new TreeSet<>(known), MAX_LISTED) + ".";
  }

  /** For example, {@code a, b and 3 more}. */
  public static String list(Collection<String> names, int max) {
    String shown = names.stream().limit(max).collect(joining(", "));
    return names.size() > max ? shown + " and " + (names.size() - max) + " more" : shown;
  }

  /** For example, {@code 1 test} or {@code 2 tests}. */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public static String amount(double amount, String unit) {
    return number(amount) + " " + unit + (amount == 1 ? "" : "s");
  }

  /** Formats a number with no exponent and no trailing zeros. */
  public static String number(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  public static String shorten(String text, int max) {
    return text.codePointCount(0, text.length()) <= max
        ? text
        : text.substring(0, text.offsetByCodePoints(0, max - 3)) + "...";
  }

  /** The name of a constant as users see it. */
  public static String nameOf(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Replaces control characters and bidirectional overrides with U+FFFD. */
  public static String printable(String text) {
    return CONTROLS.matcher(text).replaceAll("\uFFFD");
  }

  /** As {@link #printable}, on one line. */
  public static String oneLine(String text) {
    return printable(BLANKS.matcher(text).replaceAll(" ").strip());
  }

  /** What went wrong with a file, without the name of an exception class. */
  public static String describe(IOException e) {
    return switch (e) {
      case NoSuchFileException f -> f.getFile() + ": no such file or folder";
      case AccessDeniedException f -> f.getFile() + ": permission denied";
      case FileAlreadyExistsException f -> f.getFile() + ": a file is in the way";
      case NotDirectoryException f -> f.getFile() + ": not a folder";
      default -> requireNonNullElse(e.getMessage(), "input or output failed");
    };
  }

  /** Formats an amount in cents, or with two significant digits if it is below $0.10. */
  public static String dollars(double amount) {
    BigDecimal exact = BigDecimal.valueOf(amount);
    boolean cents = amount >= 0.1 || amount == 0;
    BigDecimal rounded =
        cents ? exact.setScale(2, RoundingMode.HALF_UP) : exact.round(new MathContext(2));
    return "$" + rounded.toPlainString();
  }

  /** Keeps the start and the end of a text that is over a length, and says how much is left out. */
  public static String cutMiddle(String text, int length) {
    return cutMiddle(text, length, 0);
  }

  /**
   * @param dropped how many characters have been taken out of the middle already
   */
  public static String cutMiddle(String text, int length, long dropped) {
    int cut = text.length() - length;
    return cut + dropped <= 0
        ? text
        : text.substring(0, length / 2)
            + "\n["
            + (cut + dropped)
            + " characters cut]\n"
            + text.substring(length / 2 + cut);
  }
}
