package dev.sanityeval.support.shell;

import dev.sanityeval.support.errors.Wording;
import java.util.List;

/**
 * One word of a command, with its quotes removed.
 *
 * @param value with a placeholder for each part that is known only at run time
 * @param spelled with those parts as they were typed
 * @param sources for each {@link #ANY}, the name of a variable that the line has certainly set, or
 *     else its text; empty if they cannot be told apart
 */
public record ShellWord(String value, String spelled, List<String> sources) {
  public ShellWord(String value, String spelled) {
    this(value, spelled, List.of());
  }

  /** Placeholder for any text, of any number of words. */
  public static final char ANY = '\uFFFF';

  /** Placeholder for any text with no slash. */
  public static final char NAME = '\uFFFE';

  public static ShellWord literal(String text) {
    return new ShellWord(text, text);
  }

  public static boolean isMark(int c) {
    return c == ANY || c == NAME;
  }

  public boolean isKnown() {
    return value.chars().noneMatch(ShellWord::isMark);
  }

  /** Whether it may expand to no word at all. */
  public boolean mayExpandToNothing() {
    return !value.isEmpty() && value.chars().allMatch(ShellWord::isMark);
  }

  /** Returns its text, or throws if that is known only at run time. */
  String requireKnown() {
    if (!isKnown()) {
      throw new UnanalyzableException(
          Wording.shorten(spelled, 60) + " is known only when the line runs");
    }
    return value;
  }

  /** As the name of a program, without its folder. */
  public String program() {
    return value.substring(value.lastIndexOf('/') + 1);
  }

  /** The words, with unknown text in place of a mark that xargs or find fills in. */
  static List<ShellWord> withPlaceholder(List<ShellWord> words, String mark) {
    return words.stream()
        .map(word -> new ShellWord(word.value().replace(mark, "" + ANY), word.spelled()))
        .toList();
  }
}
