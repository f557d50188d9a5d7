package dev.sanityeval.support.shell;

import dev.sanityeval.support.errors.Wording;

/**
 * One word of a command, with its quotes removed.
 *
 * @param value with a mark in place of each part that only running the line would tell
 * @param spelled with those parts as they were typed
 */
public record ShellWord(String value, String spelled) {
  /** Marks any text, of any number of words. */
  public static final char ANY = '\uFFFF';

  /** Marks any text with no slash. */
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

  /** Whether it may turn out to be no word at all. */
  public boolean mayVanish() {
    return !value.isEmpty() && value.chars().allMatch(ShellWord::isMark);
  }

  /** Its text, where the meaning of the line depends on that. */
  String known() {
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
}
