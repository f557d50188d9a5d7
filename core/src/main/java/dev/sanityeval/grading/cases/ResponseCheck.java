package dev.sanityeval.grading.cases;

/** {@code response_contains} and {@code response_matches}. */
record ResponseCheck(TextMatcher matcher) implements AssertionCheck {
  @Override
  public Expectation expectation(RunConditions conditions) {
    return new Expectation("the response", matcher.predicate());
  }

  @Override
  public CheckResult check(CaseEvidence evidence) {
    return matcher.check("the response", evidence.response());
  }
}
