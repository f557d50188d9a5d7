package dev.sanityeval.results.toolerrors;

import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** One program's records. A file is recognised by its content, never by its name. */
public interface LogFormat {
  List<LogFormat> ALL =
      List.of(new ClaudeLog(), new CodexLog(), new GeminiLog(), new AtifLog(), new TraceLog());

  /** What JSON output calls it. */
  String id();

  /** What a message calls it. */
  String description();

  /** Every key that {@link #read} looks at, at any depth. The values of others are never built. */
  Set<String> keys();

  /**
   * Reports the record's calls and results.
   *
   * @return whether the record is in this format
   */
  boolean read(JsonNode record, CallResultPairing pairing);
}
