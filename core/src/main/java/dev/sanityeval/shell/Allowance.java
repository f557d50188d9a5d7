package dev.sanityeval.shell;

import java.util.function.Supplier;

/** The work that one line may cause, with all the lines that are nested in it. */
final class Allowance {
  private static final int MOST_CHARACTERS = 2_000_000;
  private static final int MOST_COMMANDS = 500;

  private long characters;
  private int commands;
  private int depth;

  void read(String line) {
    characters += line.length();
    if (characters > MOST_CHARACTERS) {
      throw new Unclear("it is longer than the limit of " + MOST_CHARACTERS + " characters");
    }
    if (line.chars().anyMatch(c -> c == 0 || Word.isMark(c))) {
      throw new Unclear("it holds a character that is not text");
    }
  }

  void command() {
    if (++commands > MOST_COMMANDS) {
      throw new Unclear("it has more than the limit of " + MOST_COMMANDS + " commands");
    }
  }

  <T> T deeper(Supplier<T> work) {
    if (++depth > Parser.DEEPEST) {
      throw new Unclear("it is nested deeper than the limit of " + Parser.DEEPEST);
    }
    T result = work.get();
    depth--;
    return result;
  }
}
