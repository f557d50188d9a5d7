package dev.sanityeval.results.toolerrors;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Splits a shell command into its programs and the operators between them. Unlike {@code
 * support.shell}, it accepts any text, even a truncated command, and it keeps pipes and {@code ||}
 * apart from {@code ;}. It is used to interpret output, never to decide what may run.
 */
final class LenientShellParser {
  private static final Set<String> SHELLS = Set.of("sh", "bash", "zsh", "dash");
  private static final Set<String> BEFORE_A_PROGRAM =
      Set.of(
          "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}", "env",
          "sudo", "time", "timeout", "nice", "nohup", "exec", "stdbuf");

  /** The operator after a command. */
  enum Operator {
    PIPE,
    AND,
    OR,
    SEQUENCE
  }

  /**
   * @param words the program's base name, and its arguments
   * @param writes the files that its output goes to
   * @param silent whether its standard output is redirected to a file
   */
  record Command(List<String> words, List<String> writes, boolean silent, Operator next) {
    String program() {
      return words.getFirst();
    }
  }

  private final String text;
  private final List<Command> commands = new ArrayList<>();
  private final List<String> words = new ArrayList<>();
  private final List<String> writes = new ArrayList<>();
  private final Deque<String> hereDocuments = new ArrayDeque<>();
  private boolean silent;
  private int at;

  private LenientShellParser(String text) {
    this.text = text;
  }

  static List<Command> parse(String text) {
    return new LenientShellParser(unwrap(text)).commands();
  }

  /** The script of {@code bash -lc SCRIPT}, or else the text itself. */
  static String unwrap(String text) {
    LenientShellParser line = new LenientShellParser(text);
    if (SHELLS.contains(baseName(line.word())) && line.word().matches("-l?c")) {
      String script = line.word();
      return text.substring(line.at).isBlank() ? script : text;
    }
    return text;
  }

  static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private List<Command> commands() {
    while (at < text.length()) {
      if (skip(" ") || skip("\t") || skip("\r") || skip("\\\n")) {
        continue;
      }
      if (skip("2>&1") || skip("1>&2") || skip(">&2")) {
        continue;
      }
      if (skip("&&")) {
        end(Operator.AND);
      } else if (skip("||")) {
        end(Operator.OR);
      } else if (skip("|&") || skip("|")) {
        end(Operator.PIPE);
      } else if (skip("2>")) {
        redirect(false);
      } else if (skip("&>") || skip("1>") || skip(">")) {
        redirect(true);
      } else if (skip("<<<")) {
        word();
      } else if (skip("<<-") || skip("<<")) {
        hereDocuments.add(word());
      } else if (skip("<")) {
        word();
      } else if (skip("\n")) {
        end(Operator.SEQUENCE);
        skipHereDocuments();
      } else if (skip(";") || skip("&") || skip("(") || skip(")") || skip("`")) {
        end(Operator.SEQUENCE);
      } else if (text.charAt(at) == '#') {
        at = endOfLine();
      } else {
        words.add(word());
      }
    }
    end(Operator.SEQUENCE);
    return commands;
  }

  private boolean skip(String token) {
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  private int endOfLine() {
    int end = text.indexOf('\n', at);
    return end < 0 ? text.length() : end;
  }

  private void redirect(boolean standardOutput) {
    skip(">");
    writes.add(word());
    silent |= standardOutput;
  }

  private void skipHereDocuments() {
    while (!hereDocuments.isEmpty() && at < text.length()) {
      int end = endOfLine();
      if (text.substring(at, end).strip().equals(hereDocuments.peek())) {
        hereDocuments.remove();
      }
      at = Math.min(end + 1, text.length());
    }
  }

  private String word() {
    while (at < text.length() && text.charAt(at) == ' ') {
      at++;
    }
    StringBuilder word = new StringBuilder();
    char quote = 0;
    for (; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == '\\' && at + 1 < text.length() && isEscaped(text.charAt(at + 1), quote)) {
        word.append(text.charAt(++at));
      } else if (quote == 0 && (c == '\'' || c == '"')) {
        quote = c;
      } else if (quote != 0 && c == quote) {
        quote = 0;
      } else if (quote == 0 && " \t\r\n;&|<>()`".indexOf(c) >= 0) {
        break;
      } else {
        word.append(c);
      }
    }
    return word.toString();
  }

  private static boolean isEscaped(char next, char quote) {
    return quote == 0 || (quote == '"' && "\"\\$`".indexOf(next) >= 0);
  }

  private void end(Operator operator) {
    int first = 0;
    while (first < words.size() && isBeforeProgram(words.get(first), first > 0)) {
      first++;
    }
    if (first < words.size()) {
      List<String> own = new ArrayList<>(words.subList(first, words.size()));
      own.set(0, baseName(own.getFirst()));
      commands.add(new Command(own, List.copyOf(writes), silent, operator));
    } else if (operator != Operator.SEQUENCE && !commands.isEmpty()) {
      // An operator after a closing parenthesis belongs to the previous command.
      Command last = commands.removeLast();
      commands.add(new Command(last.words(), last.writes(), last.silent(), operator));
    }
    words.clear();
    writes.clear();
    silent = false;
  }

  private static boolean isBeforeProgram(String word, boolean afterWrapper) {
    return word.isEmpty()
        || BEFORE_A_PROGRAM.contains(word)
        || word.indexOf('=') > 0
        || (afterWrapper && (word.charAt(0) == '-' || Character.isDigit(word.charAt(0))));
  }
}
