package dev.sanityeval.cases;

import dev.sanityeval.trace.Redactor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A case's assertions, held against what one trial left.
 *
 * @param diagnosis empty if none failed and the agent kept to its course
 */
public record Assessment(List<AssertionResult> assertions, Optional<Diagnosis> diagnosis) {
  public static Assessment of(
      Case subject, Evidence evidence, Optional<Departure> departure, Redactor redactor)
      throws IOException {
    List<AssertionResult> results = new ArrayList<>();
    for (Assertion assertion : subject.assertions()) {
      results.add(assertion.judge(evidence).redacted(redactor));
    }
    return new Assessment(results, Diagnosis.of(subject, evidence, results, departure));
  }
}
