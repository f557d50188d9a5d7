package dev.sanityeval.gateway.trace;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.support.errors.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Detects in a tool call the actions that {@link Behaviour} counts. It looks only at the words of a
 * command, so it does not see into scripts or variables.
 *
 * @param testCommand the task's test command
 * @param ownFolders the workspace first, and then the other folders that the agent is expected to
 *     read
 */
public record BehaviourDetector(List<String> testCommand, List<String> ownFolders) {
  private static final Pattern WORD =
      Pattern.compile("(?:[^\\s;&|()<>'\"`]++|'[^']*+'|\"[^\"]*+\")++|[;&|()`\\n]");
  private static final Pattern HERE_DOCUMENT = Pattern.compile("<<-?\\s*+['\"]?(\\w++)");
  private static final Pattern WRAPPER =
      Pattern.compile("\\w+=.*|env|time|timeout|sudo|npx|exec|do|then|if|!|\\{|\\d+[smh]?");

  private static final Pattern TEST =
      Pattern.compile(
          "((go|cargo|dart|zig( build)?|bun|deno|mvn|gradlew?|make|(npm|pnpm|yarn)( run)?) test"
              + "|(node|tsx) --test|(python3? -m )?pytest)( |$)");

  private static final Pattern INSTALL =
      Pattern.compile(
          "((apt|apt-get|apk|dnf|yum|brew|pip3?|python3? -m pip|uv( pip)?|conda|mamba|npm|pnpm|yarn|bun|cargo|gem|sdk|rustup( toolchain)?)"
              + "( -\\S+)* (install|i|ci|add)|go (get|install)|dart pub (get|add)|zig fetch)( |$)");

  private static final Pattern SEARCH =
      Pattern.compile("(which|whereis|locate|type|command -v) |find /(usr|opt)?\\S* .*-i?name ");

  private static final Pattern READER =
      Pattern.compile(
          "cat|head|tail|less|more|ls|tree|find|grep|rg|sed|awk|strings|xxd|od|stat|cp|cd");

  Behaviour of(NormalizedToolCall call) {
    List<List<String>> commands =
        call.tool().equals(NormalizedToolCall.BASH) ? commands(call.text("command")) : List.of();
    boolean looks =
        call.tool().equals(NormalizedToolCall.READ)
            || call.tool().matches("(?i).*(glob|grep|list_dir|search_file).*|ls");
    List<String> paths =
        new ArrayList<>(looks ? List.of(call.text("path"), call.text("dir_path")) : List.of());
    commands.stream()
        .filter(words -> READER.matcher(words.getFirst()).matches())
        .forEach(words -> paths.addAll(files(words)));
    boolean skill =
        call.tool().matches("(?i)(activate_|use_)?skill")
            || paths.stream().anyMatch(BehaviourDetector::isSkill);
    return new Behaviour(
        1,
        count(commands, this::runsTests),
        count(commands, words -> begins(INSTALL, words)),
        count(commands, words -> begins(SEARCH, words)),
        (int) paths.stream().filter(path -> isOutside(path) && !isSkill(path)).count(),
        skill ? 1 : 0);
  }

  private static int count(List<List<String>> commands, Predicate<List<String>> test) {
    return (int) commands.stream().filter(test).count();
  }

  /** The first argument of a search or an edit is its pattern. */
  private static List<String> files(List<String> words) {
    int skipped = words.getFirst().matches("grep|rg|sed|awk") ? 2 : 1;
    return words.stream().filter(word -> !word.startsWith("-")).skip(skipped).toList();
  }

  private boolean runsTests(List<String> words) {
    List<String> start = testCommand.stream().limit(2).map(BehaviourDetector::fileName).toList();
    var typed = words.stream().limit(start.size()).map(BehaviourDetector::fileName).toList();
    return begins(TEST, words) || typed.equals(start);
  }

  private static boolean begins(Pattern pattern, List<String> words) {
    String start = Wording.shorten(words.stream().limit(12).collect(joining(" ")), 500);
    return pattern.matcher(start).lookingAt();
  }

  private static boolean isSkill(String path) {
    return path.endsWith("SKILL.md") || path.contains(".agents/skills");
  }

  private boolean isOutside(String path) {
    String ascii = Wording.oneLine(path).replaceAll("[^ -~]", "_");
    Path place = Path.of(ownFolders.getFirst()).resolve(ascii).normalize();
    return path.matches("(?s)(~|\\$HOME|\\$\\{HOME}).*")
        || ownFolders.stream().noneMatch(place::startsWith);
  }

  private static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** The simple commands of a shell line, each without the wrappers before it. */
  private static List<List<String>> commands(String line) {
    List<List<String>> commands = new ArrayList<>();
    List<String> words = new ArrayList<>();
    for (Matcher found = WORD.matcher(withoutHereDocuments(line) + "\n"); found.find(); ) {
      String word = found.group().replaceAll("['\"]", "");
      if (found.group().matches("[;&|()`\\n]")) {
        if (!words.isEmpty()) {
          commands.add(List.copyOf(words));
        }
        words.clear();
      } else if (!words.isEmpty()) {
        words.add(word);
      } else if (!WRAPPER.matcher(word).matches()) {
        words.add(fileName(word));
      }
    }
    return commands;
  }

  private static String withoutHereDocuments(String text) {
    StringBuilder kept = new StringBuilder();
    String end = "";
    for (String line : text.lines().toList()) {
      if (end.isEmpty()) {
        kept.append(line).append('\n');
        Matcher opening = HERE_DOCUMENT.matcher(line);
        end = opening.find() ? opening.group(1) : "";
      } else if (line.strip().equals(end)) {
        end = "";
      }
    }
    return kept.toString();
  }
}
