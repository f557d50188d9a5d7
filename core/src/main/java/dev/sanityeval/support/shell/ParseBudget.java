package dev.sanityeval.support.shell;

import java.util.function.Supplier;

/** Limits on the size, commands and depth of one command line, nested scripts included. */
final class ParseBudget {
  static final int MAX_DEPTH = 32;

  private static final int MAX_CHARACTERS = 2_000_000;
  private static final int MAX_COMMANDS = 500;

  private long characters;
  private int commands;
  private int depth;

  void countText(String line) {
    characters += line.length();
    if (characters > MAX_CHARACTERS) {
      throw new UnanalyzableException(
          "it is longer than the limit of " + MAX_CHARACTERS + " characters");
    }
    if (line.chars().anyMatch(c -> c == 0 || ShellWord.isMark(c))) {
      throw new UnanalyzableException("it holds a character that is not text");
    }
  }

  void countCommand() {
    if (++commands > MAX_COMMANDS) {
      throw new UnanalyzableException(
          "it has more than the limit of " + MAX_COMMANDS + " commands");
    }
  }

  <T> T nested(Supplier<T> work) {
    if (++depth > MAX_DEPTH) {
      throw new UnanalyzableException("it is nested deeper than the limit of " + MAX_DEPTH);
    }
    T result = work.get();
    depth--;
    return result;
  }
}
