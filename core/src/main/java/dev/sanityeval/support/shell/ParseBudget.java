package dev.sanityeval.support.shell;

import java.util.function.Supplier;

/** The work that one line may cause, with all the lines that are nested in it. */
final class ParseBudget {
  private static final int MAX_CHARACTERS = 2_000_000;
  private static final int MAX_COMMANDS = 500;

  private long characters;
  private int commands;
  private int depth;

  void read(String line) {
    characters += line.length();
    if (characters > MAX_CHARACTERS) {
      throw new UnanalyzableException(
          "it is longer than the limit of " + MAX_CHARACTERS + " characters");
    }
    if (line.chars().anyMatch(c -> c == 0 || ShellWord.isMark(c))) {
      throw new UnanalyzableException("it holds a character that is not text");
    }
  }

  void command() {
    if (++commands > MAX_COMMANDS) {
      throw new UnanalyzableException(
          "it has more than the limit of " + MAX_COMMANDS + " commands");
    }
  }

  <T> T deeper(Supplier<T> work) {
    if (++depth > ShellParser.DEEPEST) {
      throw new UnanalyzableException(
          "it is nested deeper than the limit of " + ShellParser.DEEPEST);
    }
    T result = work.get();
    depth--;
    return result;
  }
}
