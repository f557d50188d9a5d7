package dev.sanityeval.support.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One {@code [[hooks.pre_tool_use]]} or {@code [[hooks.post_tool_use]]}.
 *
 * @param tools the tools that it applies to, by normalized or agent-specific name; empty for all
 * @param folder its working folder, which is the folder of the file that defines it
 */
public record HookSettings(
    String name,
    boolean before,
    List<String> command,
    List<String> tools,
    Duration timeout,
    Path folder,
    String where) {
  public static final String PRE = "pre_tool_use";
  public static final String POST = "post_tool_use";

  private static final List<String> TOOLS = List.of("Bash", "Read", "Write", "Fetch", "Agent");

  /** The hooks of all files, lowest priority first. No file can remove another's hooks. */
  static List<HookSettings> readAll(TomlSection hooks, ProcessEnvironment environment) {
    List<HookSettings> all = new ArrayList<>();
    hooks.tables(PRE).forEach(hook -> all.add(read(hook, true, environment)));
    hooks.tables(POST).forEach(hook -> all.add(read(hook, false, environment)));
    return all;
  }

  private static HookSettings read(
      TomlSection hook, boolean before, ProcessEnvironment environment) {
    String program = hook.requiredText("command");
    List<String> tools = hook.texts("tools").stream().map(tool -> toolName(tool, hook)).toList();
    return new HookSettings(
        hook.text("name").orElse(program.substring(program.lastIndexOf('/') + 1)),
        before,
        Stream.concat(Stream.of(program), hook.texts("args").stream()).toList(),
        tools,
        Duration.ofSeconds(hook.integer("timeout", 1, 3600).orElse(30)),
        environment.path(hook.fileName()).resolve("..").normalize(),
        hook.where("command"));
  }

  private static String toolName(String typed, TomlSection hook) {
    String tool = typed.equalsIgnoreCase("Edit") ? "Write" : typed;
    if (TOOLS.stream().noneMatch(tool::equalsIgnoreCase) && !tool.matches("(?i)Tool:.+")) {
      String known = String.join(", ", TOOLS);
      hook.problem(
          "tools", "has the unknown tool \"%s\". Use %s or Tool:NAME.".formatted(tool, known));
    }
    return tool.replaceFirst("(?i)^Tool:", "");
  }

  public String event() {
    return before ? PRE : POST;
  }
}
