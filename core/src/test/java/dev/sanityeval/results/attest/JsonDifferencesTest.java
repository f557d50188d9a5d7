package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.eval.store.FormatUpgrade;
import dev.sanityeval.support.io.Json;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class JsonDifferencesTest {
  private final ObjectNode recomputed =
      Json.object().put("passed", 2).put("mock", false).putNull("model");

  @Test
  void aFieldThatTheStoredFileLacksDiffersEvenIfItIsNullOrFalse() {
    assertThat(JsonDifferences.between(recomputed, Json.object().put("passed", 2)))
        .containsExactly("mock", "model");
  }

  @Test
  void aFigureThatAnOlderReleaseDidNotRecordMatchesAnyValue() {
    ObjectNode stored = recomputed.deepCopy().put("mock", true);
    stored.set("passed", FormatUpgrade.NOT_RECORDED);

    assertThat(JsonDifferences.between(recomputed, stored)).containsExactly("mock");
  }
}
