package dev.sanityeval.support.shell;

import java.util.List;
import java.util.function.Consumer;

/** Finds the commands that find runs by -exec, -execdir, -ok and -okdir. */
final class FindActions {
  private FindActions() {}

  /**
   * @throws UnanalyzableException if a word that is not known could start or end such a command
   */
  static void forEachCommand(List<ShellWord> arguments, Consumer<List<ShellWord>> action) {
    for (int i = 0; i < arguments.size(); i++) {
      ShellWord word = arguments.get(i);
      if (word.value().matches("-(exec|ok)(dir)?")) {
        int start = i + 1;
        do {
          i++;
        } while (i < arguments.size()
            && !arguments.get(i).requireKnown().equals(";")
            && !(arguments.get(i).value().equals("+")
                && arguments.get(i - 1).value().equals("{}")));
        action.accept(ShellWord.withPlaceholder(arguments.subList(start, i), "{}"));
      } else if (word.spelled().matches("(?s).*[$`{].*") || word.mayExpandToNothing()) {
        // It could turn out to be -exec.
        word.requireKnown();
      }
    }
  }
}
