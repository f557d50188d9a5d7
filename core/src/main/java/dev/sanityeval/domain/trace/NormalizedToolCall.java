package dev.sanityeval.domain.trace;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A tool call in names that are the same for every agent.
 *
 * @param tool Bash, Read, Write, Fetch or Agent, where one fits
 * @param input the agent's arguments, with the chief one as {@code command}, {@code path} or {@code
 *     url}
 * @param agentTool the agent's own name for it
 */
public record NormalizedToolCall(String tool, ObjectNode input, String agentTool) {
  public static final String BASH = "Bash";
  public static final String READ = "Read";
  private static final String WRITE = "Write";

  /** Matched in lower case, with no underscores. */
  private static final Map<String, Pattern> NAMES =
      Map.of(
          BASH,
          Pattern.compile("bash|(local)?shell|execute|(exec|execute|shell|run|runshell)commands?"),
          READ,
          Pattern.compile("read(many)?(files?)?|view"),
          WRITE,
          Pattern.compile(
              "(write|edit|create)(file)?|(multi|notebook)edit|editor|(str)?replace|applypatch"),
          "Fetch",
          Pattern.compile("(web)?fetch(url|webcontent)?"),
          "Agent",
          Pattern.compile("(spawn|invoke|sub)?agent|task"));

  private static final Map<String, String> ARGUMENTS =
      Map.of(
          "cmd", "command",
          "commands", "command",
          "file_path", "path",
          "filePath", "path",
          "absolute_path", "path",
          "notebook_path", "path",
          "file_text", "content");

  private static final Pattern SHELL = Pattern.compile("((/usr)?/bin/)?(ba|da|z)?sh");
  private static final Pattern PATCHED_FILE =
      Pattern.compile("\\*\\*\\* (?:Add|Update|Delete) File: ([^\\n\\\\]+)");

  private static final Pattern SCRIPTED_COMMAND =
      Pattern.compile("\\bcmd[\"']?\\s*+:\\s*+(\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|`[^`]*+`)");

  public NormalizedToolCall(String tool, ObjectNode input) {
    this(tool, input, tool);
  }

  /**
   * @param input an object, or text for a tool that takes free text
   */
  public static NormalizedToolCall of(String name, JsonNode input) {
    if (name.equals("exec") && input.isString()) {
      return ofJavaScript(input.asString());
    }
    if (name.equals("tool_call") && input.path("name").isString()) {
      // Qwen Code's wrapper around the tools that it loads late.
      return of(input.path("name").asString(), input.path("arguments"));
    }
    String plain = name.toLowerCase(Locale.ROOT).replace("_", "");
    String tool =
        NAMES.entrySet().stream()
            .filter(entry -> entry.getValue().matcher(plain).matches())
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(name);
    ObjectNode neutral = Json.object();
    if (input.isObject()) {
      input.forEachEntry((key, value) -> {
        String usual = NAMES.containsKey(tool) ? argumentName(key) : key;
        // No argument may hide another.
        neutral.set(input.has(usual) || neutral.has(usual) ? key : usual, value);
      });
    } else if (!input.isMissingNode()) {
      neutral.set("text", input);
    }
    if (tool.equals(BASH) && neutral.path("command").isArray()) {
      neutral.put(
          "command",
          commandOf(neutral.path("command"), !input.has("command") && !input.has("cmd")));
    } else if (tool.equals(WRITE) && !neutral.has("path")) {
      patchedFile(neutral.toString()).ifPresent(path -> neutral.put("path", path));
    }
    return new NormalizedToolCall(tool, neutral, name);
  }

  public static Set<String> tools() {
    return NAMES.keySet();
  }

  /** The neutral name of an argument of one of the neutral tools. */
  public static String argumentName(String agentsOwn) {
    return ARGUMENTS.getOrDefault(agentsOwn, agentsOwn);
  }

  /** A list of command lines, or the words of one. */
  private static String commandOf(JsonNode list, boolean lines) {
    List<String> items = list.valueStream().map(item -> item.asString(item.toString())).toList();
    if (lines) {
      return String.join("\n", items);
    }
    return items.size() == 3
            && SHELL.matcher(items.getFirst()).matches()
            && List.of("-c", "-lc").contains(items.get(1))
        ? items.getLast()
        : ShellQuoting.join(items);
  }

  /** Codex's tool is a program. Only the commands and patches that it spells out can be seen. */
  private static NormalizedToolCall ofJavaScript(String script) {
    ObjectNode input = Json.object();
    String commands =
        SCRIPTED_COMMAND
            .matcher(script)
            .results()
            .map(found -> found.group(1))
            .map(literal ->
                Json.parse(literal)
                    .map(JsonNode::asString)
                    .orElse(literal.substring(1, literal.length() - 1)))
            .collect(joining("\n"));
    Optional<String> patched = patchedFile(script);
    patched.ifPresent(path -> input.put("path", path));
    if (!commands.isEmpty()) {
      return new NormalizedToolCall(
          BASH, input.put("command", commands).put("script", script), "exec");
    }
    return new NormalizedToolCall(
        patched.isPresent() ? WRITE : "exec", input.put("script", script), "exec");
  }

  private static Optional<String> patchedFile(String patch) {
    return PATCHED_FILE.matcher(patch).results().map(found -> found.group(1).strip()).findFirst();
  }

  /** An argument that is text; empty if there is none. */
  public String text(String argument) {
    return input.path(argument).asString("");
  }
}
