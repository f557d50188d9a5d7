package dev.sanityeval.cases;

import dev.sanityeval.problem.EnvironmentException;
import java.io.IOException;

/** {@code judge}. */
record JudgeCheck(String rubric) implements Check {
  static final String TYPE = "judge";

  @Override
  public Expectation expectation(Footing footing) {
    return new Expectation("the response", "meet the rubric " + TextMatcher.quote(rubric));
  }

  @Override
  public Finding look(Evidence evidence) throws IOException {
    if (evidence.response().isEmpty()) {
      return new Finding(Finding.Truth.VOID, "there is no response to judge");
    }
    try {
      JudgeRuling ruling = evidence.judge().rule(rubric, evidence.response());
      return Finding.of(
          ruling.passed(),
          "the judge says " + (ruling.passed() ? "yes: " : "no: ") + ruling.reason());
    } catch (EnvironmentException e) {
      return new Finding(Finding.Truth.UNKNOWN, e.getMessage());
    }
  }
}
