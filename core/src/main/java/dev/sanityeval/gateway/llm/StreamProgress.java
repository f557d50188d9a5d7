package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Tells a response's progress from its keep-alives. A ping, an empty delta and a repeated status
 * event show only that the connection is open. SSE comments never get here.
 */
public final class StreamProgress implements Consumer<JsonNode> {
  private static final int MAX_EVENT_TYPES = 64;
  private static final Set<String> PINGS = Set.of("ping", "keepalive", "keep_alive", "heartbeat");
  private static final Set<String> RESPONSE_STATUSES =
      Set.of("response.created", "response.queued", "response.in_progress", "response.failed");

  /** Fields that say where content goes, and are no content themselves. */
  private static final Set<String> LABELS = Set.of("type", "role", "index");

  private final Api api;
  private final Set<String> seenTypes = new HashSet<>();
  private long events;
  private boolean output;
  private boolean endedTurn;

  public StreamProgress(Api api) {
    this.api = api;
  }

  @Override
  public void accept(JsonNode event) {
    String type = event.path("type").asString("");
    if (!event.isObject() || PINGS.contains(type)) {
      return;
    }
    boolean isOutput = isOutput(type, event);
    boolean isFirstOfItsType = seenTypes.size() < MAX_EVENT_TYPES && seenTypes.add(type);
    events += isOutput || isFirstOfItsType ? 1 : 0;
    output |= isOutput;
    endedTurn |= endsTurn(type, event);
  }

  /** How many events were progress. */
  public long events() {
    return events;
  }

  /** Whether the model has produced anything. The event that opens a response is not output. */
  public boolean hasOutput() {
    return output;
  }

  /** Whether the model chose to stop, and was not cut off by an output limit or a filter. */
  public boolean endedTurn() {
    return endedTurn;
  }

  private boolean isOutput(String type, JsonNode event) {
    return switch (api) {
      case MESSAGES ->
          type.matches("message|message_stop|content_block_(start|stop)")
              || hasContent(event.path("delta"));
      case CHAT -> hasContent(event.path("choices"));
      case RESPONSES ->
          type.isEmpty()
              ? hasContent(event.path("output"))
              : type.startsWith("response.")
                  && !RESPONSE_STATUSES.contains(type)
                  && (!event.has("delta") || hasContent(event.path("delta")));
      case GEMINI ->
          event
              .path("candidates")
              .valueStream()
              .anyMatch(one -> hasContent(one.path("content")) || one.has("finishReason"));
    };
  }

  private static boolean hasContent(JsonNode node) {
    if (node.isObject()) {
      return node.propertyStream()
          .anyMatch(field -> !LABELS.contains(field.getKey()) && hasContent(field.getValue()));
    }
    return node.isArray()
        ? node.valueStream().anyMatch(StreamProgress::hasContent)
        : node.isNumber() ? node.asDouble() != 0 : node.isString() && !node.asString().isEmpty();
  }

  private boolean endsTurn(String type, JsonNode event) {
    return switch (api) {
      case MESSAGES ->
          is(event, "/stop_reason", "end_turn") || is(event, "/delta/stop_reason", "end_turn");
      case CHAT -> is(event, "/choices/0/finish_reason", "stop");
      case RESPONSES ->
          type.equals("response.completed")
              || (type.isEmpty() && is(event, "/status", "completed"));
      case GEMINI -> is(event, "/candidates/0/finishReason", "STOP");
    };
  }

  private static boolean is(JsonNode event, String pointer, String value) {
    return event.at(pointer).asString("").equals(value);
  }
}
