package dev.sanityeval.gateway.llm;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A complete HTTP response that the harness generates. */
public record SyntheticResponse(int status, String contentType, String body) {
  static SyntheticResponse json(int status, JsonNode body) {
    return new SyntheticResponse(status, "application/json", body.toString());
  }

  /** Server-sent events. An event's type, if it has one, is also its name. */
  static SyntheticResponse events(Stream<? extends JsonNode> events, String ending) {
    Stream<String> texts =
        events.map(event -> {
          String name = event.has("type") ? "event: " + event.path("type").asString() + "\n" : "";
          return name + "data: " + event + "\n\n";
        });
    return new SyntheticResponse(200, "text/event-stream", texts.collect(joining()) + ending);
  }
}
