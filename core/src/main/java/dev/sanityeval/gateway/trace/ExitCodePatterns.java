package dev.sanityeval.gateway.trace;

import java.util.Map;
import java.util.regex.Pattern;

/** Detects a failed tool call from its output, for APIs that cannot mark a result as an error. */
public final class ExitCodePatterns {
  private static final String NOT_ZERO = "-?[1-9]";

  /**
   * Each is anchored where the agent prints it, because a command's output may contain anything.
   */
  private static final Map<String, Pattern> BY_TOOL =
      Map.of(
          "exec_command",
              Pattern.compile(
                  "\\A(?:(?!Output:).*\\n){0,4}Process exited with code "
                      + NOT_ZERO
                      + "|\\Aexec_command failed"),
          "shell_command", Pattern.compile("\\AExit code: " + NOT_ZERO),
          "apply_patch",
              Pattern.compile("\\A(?:apply_patch verification failed|Exit code: " + NOT_ZERO + ")"),
          "exec", Pattern.compile("\\AScript failed|(?<!\\\\)\"exit_code\": ?" + NOT_ZERO),
          "run_shell_command",
              Pattern.compile("\\nExit Code: " + NOT_ZERO + "\\d*(?:\\n.*){0,4}\\z"),
          "bash",
              Pattern.compile(
                  "(?:Command exited with code |<exited with exit code )"
                      + NOT_ZERO
                      + "\\d*>?\\s*\\z"),
          "read", Pattern.compile("\\A(?:Error: )?(?:File not found|ENOENT)"));

  private ExitCodePatterns() {}

  /**
   * @param tool the agent's own name for it
   */
  public static boolean showFailure(String tool, String output) {
    Pattern mark = BY_TOOL.get(tool);
    return mark != null && mark.matcher(output).find();
  }
}
