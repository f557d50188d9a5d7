package dev.sanityeval.policy;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.shell.Effect;
import dev.sanityeval.shell.ShellLine;
import dev.sanityeval.shell.Unclear;
import dev.sanityeval.shell.Word;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A command's words, where {@code *} stands for any text. */
record CommandScope(List<String> words) implements Scope {
  /** Between words, so that a space in quotes is no such break. */
  private static final String BREAK = "\0";

  private static final int MOST_SKIPPED = 32;

  static CommandScope parse(String text) {
    List<Word> words;
    try {
      words = ShellLine.words(text).orElse(List.of());
    } catch (Unclear e) {
      throw new InputException("is not a command: " + e.getMessage() + ".");
    }
    if (words.isEmpty()) {
      throw new InputException(
          "is not one command, so it could never match. Write a rule for each command, a Read or"
              + " Write rule for a redirection, and no variable before a command.");
    }
    return new CommandScope(words.stream().map(Word::spelled).toList());
  }

  static Act act(Effect.Command command) {
    List<Word> words = command.words();
    return new Act(
        Tool.BASH,
        words.stream().map(Word::spelled).collect(joining(" ")),
        words.stream().map(Word::value).collect(joining(BREAK)),
        readings(words),
        !command.wrapper());
  }

  /** With and without the program's folder, and the options before a subcommand: git -C x push. */
  private static @Nullable List<String> readings(List<Word> words) {
    Set<String> readings = new LinkedHashSet<>();
    for (int from = 1; from <= words.size(); from++) {
      StringBuilder rest = new StringBuilder();
      words
          .subList(from, words.size())
          .forEach(word -> rest.append(word.mayVanish() ? "" : " ").append(word.value()));
      readings.add(words.getFirst().value() + rest);
      readings.add(words.getFirst().program() + rest);
      if (from == words.size()
          || !(isOption(words.get(from)) || (from > 1 && isOption(words.get(from - 1))))) {
        break;
      } else if (from > MOST_SKIPPED) {
        readings.add(words.getFirst().program() + Word.ANY);
        break;
      }
    }
    return List.copyOf(readings);
  }

  private static boolean isOption(Word word) {
    return word.value().startsWith("-") || word.value().startsWith("+");
  }

  /** A last word {@code *} may also be no word. */
  private List<String> stem() {
    return words.size() > 1 && words.getLast().equals("*")
        ? words.subList(0, words.size() - 1)
        : words;
  }

  @Override
  public boolean surelyCovers(String subject) {
    return Wildcard.surely(String.join(BREAK, words), subject)
        || Wildcard.surely(String.join(BREAK, stem()), subject);
  }

  /** More arguments do not make a forbidden command another. */
  @Override
  public boolean mayCover(String subject) {
    String stem = String.join(" ", stem());
    return Wildcard.maybe(stem, subject) || Wildcard.maybe(stem + " *", subject);
  }
}
