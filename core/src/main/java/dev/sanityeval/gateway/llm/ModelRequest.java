package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.errors.Wording;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A request to a model endpoint. */
public record ModelRequest(ApiCodec codec, String path, ObjectNode body) {
  private static final int MAX_NAME_LENGTH = 200;

  /** The API that has this path. */
  public static Optional<ApiCodec> codecOf(String path) {
    return Stream.of(Api.values())
        .map(ApiCodec::of)
        .filter(codec -> codec.endpoint(path).isPresent())
        .findFirst();
  }

  public boolean generates() {
    return codec.endpoint(path).equals(Optional.of(ApiCodec.Endpoint.GENERATE));
  }

  public String model() {
    return name(codec.model(this));
  }

  /** A model's name from outside, fit to be kept and shown. */
  static String name(String text) {
    return Wording.oneLine(Wording.shorten(text, MAX_NAME_LENGTH));
  }

  public Map<String, JsonNode> offeredTools() {
    return codec.offeredTools(body);
  }
}
