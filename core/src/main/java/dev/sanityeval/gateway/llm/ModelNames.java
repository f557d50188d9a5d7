package dev.sanityeval.gateway.llm;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The ways in which providers and relays spell the name of one model. */
public final class ModelNames {
  /** As in {@code us.anthropic.claude-sonnet-4-5-20250929-v1:0}. */
  private static final Pattern BEDROCK =
      Pattern.compile("(?:[a-z-]+\\.)?anthropic\\.(claude-.+?)(?:-v\\d+(?::\\d+)?)?");

  /** A date, a month and day, or a revision such as Gemini's {@code -001}. */
  private static final Pattern SNAPSHOT =
      Pattern.compile("([-@]\\d{4}-?\\d\\d-?\\d\\d|-\\d\\d-?\\d\\d|-00\\d|-latest)?(\\[1m])?$");

  private ModelNames() {}

  /**
   * Whether two names differ only in a relay's prefix or spelling, or in a snapshot's suffix. Any
   * other difference may mean another model.
   */
  public static boolean isSameModel(String one, String other) {
    return spellings(one).getLast().equals(spellings(other).getLast());
  }

  /** From the name as it was given to its plainest form, all in lower case. */
  static List<String> spellings(String name) {
    String given = name.toLowerCase(Locale.ROOT);
    String bare = given.substring(given.lastIndexOf('/') + 1);
    var bedrock = BEDROCK.matcher(bare);
    String plain = bedrock.matches() ? bedrock.group(1) : bare;
    // OpenRouter writes claude-opus-5.5 for claude-opus-5-5.
    return Stream.of(given, bare, plain.startsWith("claude-") ? plain.replace('.', '-') : plain)
        .flatMap(spelling -> Stream.of(spelling, SNAPSHOT.matcher(spelling).replaceFirst("")))
        .toList();
  }
}
