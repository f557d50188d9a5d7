package dev.sanityeval.cases;

/** {@code response_contains} and {@code response_matches}. */
record ResponseCheck(TextMatcher matcher) implements Check {
  @Override
  public Expectation expectation(Footing footing) {
    return new Expectation("the response", matcher.predicate());
  }

  @Override
  public Finding look(Evidence evidence) {
    return matcher.look("the response", evidence.response());
  }
}
