package dev.sanityeval.diagnostics.doctor;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Versions by npm's rules for ranges, in which a bare {@code 20.1} is any 20.1.x. */
final class VersionRange {
  private static final String PARTIAL =
      "v?(\\d{1,9}|[xX*])(?:\\.(\\d{1,9}|[xX*]))?(?:\\.(\\d{1,9}|[xX*]))?(?:[-+][\\w.+-]+)?";
  private static final Pattern COMPARATOR = Pattern.compile("(<=|>=|<|>|=|\\^|~>?)?" + PARTIAL);
  private static final Pattern NUMBERS = Pattern.compile("\\d{1,9}(\\.\\d{1,9}){0,2}");

  private VersionRange() {}

  /**
   * Whether the version lies in the range; empty if either cannot be read. Tags such as -rc.1 are
   * ignored.
   */
  static Optional<Boolean> admits(String range, String version) {
    Matcher numbers = NUMBERS.matcher(version);
    if (!numbers.lookingAt()) {
      return Optional.empty();
    }
    int[] have =
        Arrays.copyOf(
            Stream.of(numbers.group().split("\\.", -1)).mapToInt(Integer::parseInt).toArray(), 3);
    boolean any = false;
    for (String alternative : range.split("\\|\\|", -1)) {
      String words =
          alternative
              .strip()
              .replaceAll("\\s+", " ")
              .replaceFirst("^(\\S+) - (\\S+)$", ">=$1 <=$2")
              .replaceAll("([<>=^~]) ", "$1");
      boolean all = true;
      for (String word : (words.isEmpty() ? "*" : words).split(" ", -1)) {
        Matcher comparator = COMPARATOR.matcher(word);
        if (!comparator.matches()) {
          return Optional.empty();
        }
        all &= holds(comparator, have);
      }
      any |= all;
    }
    return Optional.of(any);
  }

  private static boolean holds(Matcher comparator, int[] have) {
    int[] given =
        IntStream.rangeClosed(2, 4)
            .mapToObj(comparator::group)
            .takeWhile(part -> part != null && part.matches("\\d+"))
            .mapToInt(Integer::parseInt)
            .toArray();
    int order = compare(have, given, given.length);
    int zeros = (int) IntStream.of(given).takeWhile(part -> part == 0).count();
    return switch (requireNonNullElse(comparator.group(1), "=")) {
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      case ">=" -> order >= 0;
      case "^" -> order >= 0 && compare(have, given, zeros + 1) == 0;
      case "~", "~>" -> order >= 0 && compare(have, given, 2) == 0;
      default -> order == 0;
    };
  }

  /** Compares at most {@code max} leading numbers, and no more than the given version has. */
  private static int compare(int[] have, int[] given, int max) {
    int length = Math.min(max, given.length);
    return Arrays.compare(have, 0, length, given, 0, length);
  }
}
