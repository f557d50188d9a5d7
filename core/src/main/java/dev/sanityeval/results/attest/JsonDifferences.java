package dev.sanityeval.results.attest;

import dev.sanityeval.eval.store.FormatUpgrade;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Compares a stored JSON file with what this release would write in its place. */
final class JsonDifferences {

  private JsonDifferences() {}

  /** The paths of the fields that differ. */
  static List<String> between(Object recomputed, JsonNode stored) {
    List<String> fields = new ArrayList<>();
    differences("", Json.tree(recomputed), stored, fields);
    return fields;
  }

  /** Fields that only the stored file has are a later release's, and are left alone. */
  private static void differences(
      String at, JsonNode expected, JsonNode stored, List<String> fields) {
    if (expected.isObject() && stored.isObject()) {
      String prefix = at.isEmpty() ? "" : at + ".";
      expected.forEachEntry(
          (name, value) -> differences(prefix + name, value, stored.path(name), fields));
    } else if (expected.isArray() && stored.isArray() && expected.size() == stored.size()) {
      for (int i = 0; i < expected.size(); i++) {
        differences(at + "[" + i + "]", expected.path(i), stored.path(i), fields);
      }
    } else if (!isSame(expected, stored) && !stored.equals(FormatUpgrade.NOT_RECORDED)) {
      fields.add(at);
    }
  }

  private static boolean isSame(JsonNode expected, JsonNode stored) {
    if (expected.isNumber() && stored.isNumber()) {
      return Math.abs(expected.asDouble() - stored.asDouble()) <= 1e-6;
    }
    return expected.equals(stored);
  }
}
