package dev.sanityeval.domain.trial;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A test's name, split into the values that may differ between two runs and the text around them.
 *
 * @param text with a mark for each value, the items of each set sorted, and no duration at its end
 * @param values numbers, addresses, ids, temporary paths, and the names of months and days
 */
public record NameShape(String text, List<String> values) {
  private static final int MAX_DURATION_LENGTH = 40;
  private static final Pattern DURATION =
      Pattern.compile(
          "(?: in | took | ?[(\\[])\\d++(?:\\.\\d++)? ?(?:[mnuµ]?s|secs?|seconds?)[)\\]]?$");
  private static final Pattern SET =
      Pattern.compile("(?<=[{\\[])[^{}\\[\\],]*+,[^{}\\[\\]]*+(?=[}\\]])");
  private static final Pattern COMMA = Pattern.compile(", ?");
  private static final Pattern VALUE =
      Pattern.compile(
          """
          (?<![\\w/.~-]) (?=[\\w/.~-]*?/tmp/) [\\w/.~-]++
          | \\b tmp [.-]? \\w{6,}+
          | \\b (?: Jan(?:uary)? | Feb(?:ruary)? | Mar(?:ch)? | Apr(?:il)? | May | June? | July?
                  | Aug(?:ust)? | Sep(?:tember)? | Oct(?:ober)? | (?:Nov|Dec)(?:ember)?
                  | (?:Mon|Fri|Sun)(?:day)? | Tue(?:sday)? | Wed(?:nesday)? | Thu(?:rsday)?
                  | Sat(?:urday)? ) \\b
          | -? (?: \\p{XDigit}{8} (?: -\\p{XDigit}{4} ){3} -\\p{XDigit}{12}
                 | 0x \\p{XDigit}++
                 | \\d++ \\. \\d++ (?: [eE] -? \\d++ )?
                 | (?<!\\p{Alnum}) (?= [a-fA-F]*+ \\d | [a-fA-F]{8} ) \\p{XDigit}++ (?!\\p{Alpha})
                 | \\d++ )
          """,
          Pattern.COMMENTS);

  public static NameShape of(String name) {
    Matcher duration = duration(name);
    String timeless = duration.find() ? name.substring(0, duration.start()) : name;
    String sorted =
        SET.matcher(timeless)
            .replaceAll(set ->
                Matcher.quoteReplacement(
                    COMMA.splitAsStream(set.group()).sorted().collect(joining(","))));
    List<String> values = new ArrayList<>();
    String text =
        VALUE
            .matcher(sorted)
            .replaceAll(value -> {
              values.add(value.group());
              return "\1";
            });
    return new NameShape(text, values);
  }

  /** Whether it ends as some runners end a name, with the time that the test took. */
  public static boolean endsWithDuration(String name) {
    return duration(name).find();
  }

  private static Matcher duration(String name) {
    return DURATION
        .matcher(name)
        .region(Math.max(0, name.length() - MAX_DURATION_LENGTH), name.length());
  }
}
