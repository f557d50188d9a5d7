package dev.sanityeval.model;

import dev.sanityeval.config.Api;
import dev.sanityeval.problem.Wording;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A request to a model endpoint. */
public record ModelRequest(Wire wire, String path, ObjectNode body) {
  private static final int LONGEST_NAME = 200;

  /** The API that has this path. */
  public static Optional<Wire> wireOf(String path) {
    return Stream.of(Api.values())
        .map(Wire::of)
        .filter(wire -> wire.endpoint(path).isPresent())
        .findFirst();
  }

  public boolean generates() {
    return wire.endpoint(path).equals(Optional.of(Wire.Endpoint.GENERATE));
  }

  public String model() {
    return name(wire.model(this));
  }

  /** A model's name from outside, fit to be kept and shown. */
  static String name(String text) {
    return Wording.oneLine(Wording.shorten(text, LONGEST_NAME));
  }

  public Map<String, JsonNode> offeredTools() {
    return wire.offeredTools(body);
  }
}
