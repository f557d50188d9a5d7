package dev.sanityeval.grading.cases;

/** {@code response_contains} and {@code response_matches}. */
record ResponseCheck(TextMatcher matcher) implements AssertionCheck {
  @Override
  public Expectation expectation(RunConditions runConditions) {
    return new Expectation("the response", matcher.predicate());
  }

  @Override
  public CheckResult look(CaseEvidence evidence) {
    return matcher.look("the response", evidence.response());
  }
}
