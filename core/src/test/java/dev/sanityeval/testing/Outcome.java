package dev.sanityeval.testing;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;

/** How a command ended. */
public record Outcome(int code, String out, String err) {
  public Outcome exits(int expected) {
    assertThat(code).as("exit code; stdout:%n%s%nstderr:%n%s", out, err).isEqualTo(expected);
    assertThat(err).doesNotContain("a bug in sanity", "\tat ");
    return this;
  }

  public JsonNode json() {
    return tools.jackson.databind.json.JsonMapper.shared().readTree(out);
  }
}
