package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.Divergence;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A case's assertions, held against what one trial left.
 *
 * @param diagnosis empty if none failed and the agent kept to its course
 */
public record CaseAssessment(
    List<AssertionResult> assertions, Optional<FailureDiagnosis> diagnosis) {
  public static CaseAssessment of(
      Case subject, CaseEvidence evidence, Optional<Divergence> divergence, Redactor redactor)
      throws IOException {
    List<AssertionResult> results = new ArrayList<>();
    for (Assertion assertion : subject.assertions()) {
      results.add(assertion.judge(evidence).redacted(redactor));
    }
    return new CaseAssessment(results, FailureDiagnosis.of(subject, evidence, results, divergence));
  }
}
