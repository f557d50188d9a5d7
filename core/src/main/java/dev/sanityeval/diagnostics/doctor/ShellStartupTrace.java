package dev.sanityeval.diagnostics.doctor;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The commands that start-up files ran, from the shell's {@code -x}.
 *
 * @param places for each other line on stderr, the file and line of the command before it
 */
record ShellStartupTrace(List<Line> lines, Map<String, String> places) {
  static final ShellStartupTrace EMPTY = new ShellStartupTrace(List.of(), Map.of());

  private static final Pattern LINE = Pattern.compile("\\++<<([^<>]*/[^<>]*):(\\d+)>> (.*)");

  /**
   * @param command with its variables expanded, so it may hold secrets and must not be shown
   */
  record Line(String file, String number, String command) {
    String place() {
      return file + ":" + number;
    }
  }

  /** The PS4 that makes this shell print each command's file and line. */
  static Optional<String> prompt(String shell) {
    return switch (shell) {
      case "bash" -> Optional.of("+<<${BASH_SOURCE-}:${LINENO}>> ");
      case "zsh" -> Optional.of("+<<%x:%I>> ");
      default -> Optional.empty();
    };
  }

  static ShellStartupTrace parse(String printed) {
    List<Line> lines = new ArrayList<>();
    Map<String, String> places = new HashMap<>();
    for (String text : printed.lines().toList()) {
      Matcher found = LINE.matcher(text);
      if (found.find()) {
        lines.add(new Line(found.group(1), found.group(2), found.group(3)));
      } else if (!lines.isEmpty()) {
        places.putIfAbsent(text, lines.getLast().place());
      }
    }
    return new ShellStartupTrace(lines, places);
  }

  List<String> files() {
    return lines.stream().map(Line::file).distinct().toList();
  }

  /** The first command whose start matches the regex. */
  Optional<Line> first(String regex) {
    Pattern pattern = Pattern.compile(regex);
    return lines.stream().filter(line -> pattern.matcher(line.command()).lookingAt()).findFirst();
  }

  Optional<String> last() {
    return lines.reversed().stream().map(Line::place).findFirst();
  }
}
