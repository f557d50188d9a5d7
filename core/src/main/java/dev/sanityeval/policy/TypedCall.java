package dev.sanityeval.policy;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.NeutralCall;
import tools.jackson.databind.node.ObjectNode;

/** A call as a person types it, in the form of a rule. */
public final class TypedCall {
  private TypedCall() {}

  /**
   * @throws InputException if it names no tool, or nothing for the tool to work on
   */
  public static NeutralCall parse(String typed) {
    String[] parts = typed.split(":", 2);
    String name = parts[0].strip();
    Tool tool =
        Tool.named(name)
            .orElseThrow(() ->
                new InputException(
                    "CALL: "
                        + (parts.length == 2
                            ? Tool.unknown(name)
                            : "begin it with a tool, as in 'Bash:npm test' or Write:src/a.ts.")));
    String subject = parts.length == 2 ? parts[1].stripLeading() : "";
    if (subject.isEmpty() && tool == Tool.READ) {
      subject = ".";
    } else if (subject.isEmpty() && tool != Tool.AGENT) {
      throw new InputException(
          "CALL: say what it works on, as in 'Bash:npm test' or Write:src/a.ts.");
    }
    ObjectNode input = Json.object();
    return switch (tool) {
      case BASH -> new NeutralCall(tool.label(), input.put("command", subject));
      case READ, WRITE -> new NeutralCall(tool.label(), input.put("path", subject));
      case FETCH -> new NeutralCall(tool.label(), input.put("url", subject));
      case AGENT -> new NeutralCall(tool.label(), input.put("role", subject));
      case TOOL -> NeutralCall.of(subject, input);
    };
  }
}
