package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.JudgeRuling;
import dev.sanityeval.support.errors.EnvironmentException;
import java.io.IOException;

/** {@code judge}. */
record JudgeCheck(String rubric) implements AssertionCheck {
  static final String TYPE = "judge";

  @Override
  public Expectation expectation(RunConditions runConditions) {
    return new Expectation("the response", "meet the rubric " + TextMatcher.quote(rubric));
  }

  @Override
  public CheckResult look(CaseEvidence evidence) throws IOException {
    if (evidence.response().isEmpty()) {
      return new CheckResult(CheckResult.Truth.VOID, "there is no response to judge");
    }
    try {
      JudgeRuling ruling = evidence.judge().rule(rubric, evidence.response());
      return CheckResult.of(
          ruling.passed(),
          "the judge says " + (ruling.passed() ? "yes: " : "no: ") + ruling.reason());
    } catch (EnvironmentException e) {
      return new CheckResult(CheckResult.Truth.UNKNOWN, e.getMessage());
    }
  }
}
