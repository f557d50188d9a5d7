package dev.sanityeval.grading.reward;

import dev.sanityeval.support.io.Json;
import java.util.Optional;
import java.util.OptionalDouble;
import tools.jackson.databind.JsonNode;

/** The number that a task's tests leave, in {@code reward.json} or {@code reward.txt}. */
final class RewardFile {
  private RewardFile() {}

  /**
   * The JSON file wins. It is an object of numbers, of which {@code reward} or the only one counts.
   *
   * @return empty unless the file that counts holds a finite number
   */
  static OptionalDouble of(String json, String text) {
    Optional<JsonNode> number =
        json.isBlank()
            ? Json.parse(text.strip().replaceFirst("^\\.", "0.").replaceFirst("\\.$", ""))
            : Json.parseObject(json)
                .map(o -> o.size() == 1 ? o.values().iterator().next() : o.path("reward"));
    return number.filter(JsonNode::isNumber).stream()
        .mapToDouble(node -> node.numberValue().doubleValue())
        .filter(Double::isFinite)
        .findFirst();
  }
}
