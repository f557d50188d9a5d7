package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.errors.Wording;
import java.util.Optional;
import java.util.stream.Stream;

/** The kind of tool that a rule applies to. */
enum ToolKind {
  BASH,
  READ,
  WRITE,
  FETCH,
  AGENT,
  /** Any other tool, by the agent's name for it. */
  TOOL;

  String label() {
    return name().charAt(0) + Wording.nameOf(this).substring(1);
  }

  /** Ignores letter case, and treats Edit as Write. */
  static Optional<ToolKind> named(String name) {
    String wanted = name.equalsIgnoreCase("edit") ? "write" : name;
    return Stream.of(values()).filter(tool -> tool.name().equalsIgnoreCase(wanted)).findFirst();
  }

  static String unknown(String name) {
    return "\"%s\" is not a tool. Use Bash, Read, Write, Edit, Fetch or Agent; for any other tool of an agent's, write Tool:%s."
        .formatted(Wording.shorten(name, 60), Wording.shorten(name, 60));
  }
}
