package dev.sanityeval.results.toolerrors;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A tool call.
 *
 * @param tool its normalized name
 * @param target its command, path or address
 * @param polls the running command whose output it asks for; empty for none
 * @param time as the log gives it; empty if it gives none
 */
public record LoggedCall(String tool, String target, String polls, String time) {
  private static final int MAX_TARGET_LENGTH = 32_000;
  private static final Pattern POLL =
      Pattern.compile("write_stdin\\(\\s*+\\{[^}]{0,200}?session_id[\"']?\\s*+:\\s*+(\\d++)");

  public static LoggedCall of(String name, JsonNode input, String time) {
    if (name.equals("bash_command") && input.has("keystrokes")) {
      // Terminus, the agent of Harbor's own trajectories.
      return shell(input.path("keystrokes").asString(""), time);
    }
    NormalizedToolCall call = NormalizedToolCall.of(name, input);
    String target =
        Stream.of("command", "path", "url")
            .map(call::text)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("");
    String polls = name.equals("write_stdin") ? call.text("session_id") : "";
    if (target.isEmpty() && call.input().has("script")) {
      Matcher poll = POLL.matcher(call.text("script"));
      polls = poll.find() ? poll.group(1) : "";
    }
    return new LoggedCall(call.tool(), cut(target), polls, time);
  }

  public static LoggedCall shell(String command, String time) {
    return new LoggedCall(NormalizedToolCall.BASH, cut(command), "", time);
  }

  private static String cut(String target) {
    return target.substring(0, Math.min(target.length(), MAX_TARGET_LENGTH));
  }

  boolean isShell() {
    return tool.equals(NormalizedToolCall.BASH);
  }

  boolean isOnFile() {
    return tool.equals(NormalizedToolCall.READ) || tool.equals("Write");
  }
}
