package dev.sanityeval.domain.trial;

import dev.sanityeval.support.io.Blake3;

/**
 * A judge's word on one response.
 *
 * @param responseHash of the response that it read
 */
public record JudgeRuling(
    String rubric, String responseHash, boolean passed, String reason, String model) {
  public boolean isOn(String otherRubric, String response) {
    return rubric.equals(otherRubric) && responseHash.equals(Blake3.of(response));
  }
}
