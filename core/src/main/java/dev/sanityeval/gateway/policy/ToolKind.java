package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.errors.Wording;
import java.util.Optional;
import java.util.stream.Stream;

/** What a rule is about. */
enum ToolKind {
  BASH,
  READ,
  WRITE,
  FETCH,
  AGENT,
  /** Any other, by the agent's own name for it. */
  TOOL;

  String label() {
    return name().charAt(0) + Wording.nameOf(this).substring(1);
  }

  /** In any letter case. To edit is to write. */
  static Optional<ToolKind> named(String name) {
    String wanted = name.equalsIgnoreCase("edit") ? "write" : name;
    return Stream.of(values()).filter(tool -> tool.name().equalsIgnoreCase(wanted)).findFirst();
  }

  static String unknown(String name) {
    return "\"%s\" is not a tool. Use Bash, Read, Write, Edit, Fetch or Agent; for any other tool of an agent's, write Tool:%s."
        .formatted(Wording.shorten(name, 60), Wording.shorten(name, 60));
  }
}
