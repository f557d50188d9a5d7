package dev.sanityeval.gateway.llm;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A whole HTTP response that the harness makes up itself. */
public record SyntheticResponse(int status, String contentType, String body) {
  static SyntheticResponse json(int status, JsonNode body) {
    return new SyntheticResponse(status, "application/json", body.toString());
  }

  /** Server-sent events. One that is an object with a type gets that as its name. */
  static SyntheticResponse events(Stream<? extends JsonNode> events, String ending) {
    String body =
        events
            .map(event ->
                (event.has("type") ? "event: " + event.path("type").asString() + "\n" : "")
                    + "data: "
                    + event
                    + "\n\n")
            .collect(joining());
    return new SyntheticResponse(200, "text/event-stream", body + ending);
  }
}
