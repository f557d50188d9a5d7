package dev.sanityeval.support.config;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How to interpret one kind of line in an agent CLI's JSON output.
 *
 * @param when the text that each JSON pointer must lead to
 * @param status points to an error's HTTP status
 * @param message points to an error's text
 * @param last whether the CLI has finished after it
 */
public record EventRule(
    Map<String, String> when,
    Meaning means,
    Optional<String> status,
    Optional<String> message,
    boolean last) {
  /** How the latest call to the model went. */
  public enum Meaning {
    ERROR,
    /** An error that the CLI will retry, so the request itself did not cause it. */
    RETRY,
    ANSWER,
    NOTHING
  }

  static EventRule read(TomlSection table) {
    Map<String, String> when = new TreeMap<>();
    TomlSection conditions = table.table("when");
    table.require("when");
    for (String pointer : conditions.keys()) {
      conditions
          .text(pointer)
          .filter(_ -> isPointer(pointer, table, "when"))
          .ifPresent(value -> when.put(pointer, value));
    }
    return new EventRule(
        when,
        table.constant("means", Meaning.class).orElse(Meaning.NOTHING),
        table.text("status").filter(text -> isPointer(text, table, "status")),
        table.text("message").filter(text -> isPointer(text, table, "message")),
        table.flag("final").orElse(false));
  }

  private static boolean isPointer(String text, TomlSection table, String key) {
    if (!text.startsWith("/")) {
      table.problem(key, "needs a JSON pointer, such as \"/error/message\".");
    }
    return text.startsWith("/");
  }
}
