package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.support.config.ConfigNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Picks tool calls by their tool and their arguments.
 *
 * @param tool the neutral name or the agent's own; empty for any
 */
record CallPattern(String tool, Map<String, TextMatcher> arguments) {
  /** Reads the keys {@code tool} and {@code args}. */
  static CallPattern read(ConfigNode node, boolean needsTool) {
    Map<String, TextMatcher> arguments = new LinkedHashMap<>();
    String tool =
        needsTool ? node.get("tool").requiredText("Bash") : node.get("tool").text().orElse("");
    node.get("args").fields().forEach((name, value) -> arguments.put(name, matcher(value)));
    return new CallPattern(tool.strip(), arguments);
  }

  /** Reads a tool's name, or a mapping of just those keys. */
  static CallPattern readItem(ConfigNode item) {
    if (!item.isMapping()) {
      return new CallPattern(item.requiredText("Bash").strip(), Map.of());
    }
    CallPattern pattern = read(item, true);
    item.rejectUnknownKeys();
    return pattern;
  }

  private static TextMatcher matcher(ConfigNode value) {
    if (!value.isMapping()) {
      return TextMatcher.containing(value.requiredText("text"), false);
    }
    ConfigNode equals = value.get("equals");
    ConfigNode matches = value.get("matches");
    value.rejectUnknownKeys();
    if (equals.exists() == matches.exists()) {
      value.problem("must be a text to contain, {equals: TEXT} or {matches: PATTERN}.");
    }
    return matches.exists()
        ? TextMatcher.matching(matches, false)
        : TextMatcher.equalTo(equals.text().orElse(""));
  }

  boolean accepts(TraceLine call) {
    boolean isTool = tool.equalsIgnoreCase(call.tool()) || tool.equalsIgnoreCase(call.agentTool());
    return (tool.isEmpty() || isTool)
        && arguments.entrySet().stream()
            .allMatch(
                arg -> TraceCalls.arguments(call, arg.getKey()).anyMatch(arg.getValue()::matches));
  }

  String describe() {
    StringJoiner wanted = new StringJoiner(", ", " (", ")").setEmptyValue("");
    arguments.forEach((name, matcher) -> wanted.add(name + " to " + matcher.predicate()));
    return (tool.isEmpty() ? "a tool" : tool) + wanted;
  }
}
