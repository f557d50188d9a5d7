package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.CaseMode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What one type of assertion looks for, apart from its weight and its negation. */
interface AssertionCheck {
  Expectation expectation(RunConditions runConditions);

  CheckResult look(CaseEvidence evidence) throws IOException;

  /** False for one whose limits are all for the other mode. */
  default boolean appliesIn(CaseMode mode) {
    return true;
  }

  default Optional<String> watchedPath() {
    return Optional.empty();
  }

  /** The calls that it looks for. */
  default List<CallPattern> patterns() {
    return List.of();
  }

  /** The two halves of a sentence, around "should" or "should not". */
  record Expectation(String subject, String predicate) {}
}
