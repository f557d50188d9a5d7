package dev.sanityeval.gateway.policy;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.shell.ShellAnalyzer;
import dev.sanityeval.support.shell.ShellEffect;
import dev.sanityeval.support.shell.ShellWord;
import dev.sanityeval.support.shell.UnanalyzableException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A command's words, where {@code *} stands for any text. */
record CommandScope(List<String> words) implements RuleScope {
  /** Between words, so that a space in quotes is no such break. */
  private static final String BREAK = "\0";

  private static final int MAX_SKIPPED = 32;

  static CommandScope parse(String text) {
    List<ShellWord> words;
    try {
      words = ShellAnalyzer.words(text).orElse(List.of());
    } catch (UnanalyzableException e) {
      throw new InputException("is not a command: " + e.getMessage() + ".");
    }
    if (words.isEmpty()) {
      throw new InputException(
          "is not one command, so it could never match. Write a rule for each command, a Read or"
              + " Write rule for a redirection, and no variable before a command.");
    }
    return new CommandScope(words.stream().map(ShellWord::spelled).toList());
  }

  static ToolEffect toolEffect(ShellEffect.Command command) {
    List<ShellWord> words = command.words();
    return new ToolEffect(
        ToolKind.BASH,
        words.stream().map(ShellWord::spelled).collect(joining(" ")),
        words.stream().map(ShellWord::value).collect(joining(BREAK)),
        readings(words),
        !command.wrapper());
  }

  /** With and without the program's folder, and the options before a subcommand: git -C x push. */
  private static @Nullable List<String> readings(List<ShellWord> words) {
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
      } else if (from > MAX_SKIPPED) {
        readings.add(words.getFirst().program() + ShellWord.ANY);
        break;
      }
    }
    return List.copyOf(readings);
  }

  private static boolean isOption(ShellWord word) {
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
