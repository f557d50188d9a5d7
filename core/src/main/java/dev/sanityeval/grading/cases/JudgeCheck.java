package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.JudgeRuling;
import dev.sanityeval.support.errors.EnvironmentException;
import java.io.IOException;

/** {@code judge}. */
record JudgeCheck(String rubric) implements AssertionCheck {
  @Override
  public Expectation expectation(RunConditions conditions) {
    return new Expectation("the response", "meet the rubric " + TextMatcher.quote(rubric));
  }

  @Override
  public CheckResult check(CaseEvidence evidence) throws IOException {
    if (evidence.response().isEmpty()) {
      return CheckResult.absent("there is no response to judge");
    }
    try {
      JudgeRuling ruling = evidence.judge().rule(rubric, evidence.response());
      return CheckResult.of(
          ruling.passed(),
          "the judge says " + (ruling.passed() ? "yes: " : "no: ") + ruling.reason());
    } catch (EnvironmentException e) {
      return CheckResult.unknown(e.getMessage());
    }
  }
}
