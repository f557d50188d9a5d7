package dev.sanityeval.gateway.policy;

import dev.sanityeval.support.errors.Wording;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a call would do. Each is put to the rules by itself.
 *
 * @param shown as a person would name it
 * @param surely what an allow rule must match; null if that cannot be told
 * @param maybe what a deny or an ask rule may match; null if it could be anything
 * @param needsAllow false for what only a deny or an ask rule can stop
 */
record ToolEffect(
    ToolKind tool,
    String shown,
    @Nullable String surely,
    @Nullable List<String> maybe,
    boolean needsAllow) {

  static ToolEffect named(ToolKind tool, String name, boolean needsAllow) {
    return new ToolEffect(tool, name, name, List.of(name), needsAllow);
  }

  static ToolEffect unknown(ToolKind tool, String shown) {
    return new ToolEffect(tool, shown, null, null, true);
  }

  /** In the form of a rule. */
  String describe() {
    return tool.label()
        + (shown.isEmpty() ? "" : ":" + Wording.shorten(Wording.oneLine(shown), 200));
  }
}
