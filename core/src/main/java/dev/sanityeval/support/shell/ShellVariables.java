package dev.sanityeval.support.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The ways in which a variable, or a word that names one, becomes a command. */
final class ShellVariables {
  /** The shell runs what these hold, or finds commands, folders and words by them. */
  private static final Pattern SHELLS_OWN =
      Pattern.compile(
          "BASH_\\w+|BASHOPTS|SHELLOPTS|ENV|ZDOTDIR|PS[0-4]|PROMPT_COMMAND|CDPATH|HOME"
              + "|S?RANDOM|SECONDS|OPTIND|HISTCMD|MAILCHECK|POSIXLY_CORRECT");

  /** These change which code a program loads or starts. */
  private static final Pattern STEERING =
      Pattern.compile(
          "(?i)\\w*(PATH|PAGER|EDITOR|COMMAND|SHELL|OPTIONS|OPTS?|FLAGS|WRAPPER|RUNNER|STARTUP|HOME)"
              + "|(LD|GIT|NPM_CONFIG|PERL5)_?\\w+|VISUAL|CC|CXX|RUSTC");

  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+|\\$[?#]");
  private static final Set<String> DECLARERS =
      Set.of("export", "declare", "typeset", "local", "readonly");
  private static final Set<String> NAMERS = Set.of("read", "unset", "getopts");

  private ShellVariables() {}

  /** Whether setting it needs a rule of its own in an allow-list. */
  static boolean steers(ShellWord assignment) {
    String name = assignment.value().split("\\+?=", 2)[0];
    requirePlain(name);
    return STEERING.matcher(name).matches();
  }

  private static void requirePlain(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new UnanalyzableException("a variable's name that is not plain can run commands");
    }
    if (SHELLS_OWN.matcher(name).matches()) {
      throw new UnanalyzableException("setting " + name + " changes how the shell reads the rest");
    }
  }

  /** What one of the shell's own commands assigns. */
  static List<ShellWord> assignedBy(List<ShellWord> words) {
    String program = words.getFirst().value();
    List<ShellWord> assigned = new ArrayList<>();
    for (int i = 1; i < words.size(); i++) {
      ShellWord word = words.get(i);
      String before = words.get(i - 1).value();
      boolean option = word.value().matches("[-+].*");
      if (DECLARERS.contains(program) && option) {
        if (!word.known().matches("[-+][-grxp]+")) {
          throw new UnanalyzableException(program + " " + word.value() + " can run commands");
        }
      } else if (DECLARERS.contains(program)) {
        if (word.value().contains("=(")) {
          throw new UnanalyzableException("an array in quotes can run commands");
        }
        assigned.add(word);
      } else if ((NAMERS.contains(program) && !option && !before.matches("-\\w*[dnNptu]|getopts"))
          || (program.matches("printf|test|\\[") && before.equals("-v"))) {
        assigned.add(word);
      } else if (program.equals("printf") && i == 1 && word.value().matches("-v.+")) {
        assigned.add(new ShellWord(word.value().substring(2), word.spelled()));
      }
    }
    return assigned;
  }

  /** Between [[ and ]], bash evaluates what is compared as a number. */
  static void checkTest(List<ShellWord> words) {
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i).value();
      boolean numbers =
          i > 0
              && i + 1 < words.size()
              && NUMBER.matcher(words.get(i - 1).spelled()).matches()
              && NUMBER.matcher(words.get(i + 1).spelled()).matches();
      if (word.equals("-v") || (word.matches("-(eq|ne|lt|le|gt|ge)") && !numbers)) {
        throw new UnanalyzableException(
            word + " between [[ and ]] can run commands; [ and ] are safe");
      }
    }
  }
}
