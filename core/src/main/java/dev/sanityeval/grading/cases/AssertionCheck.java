package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.AssertionResult.Status;
import dev.sanityeval.domain.trial.CaseMode;
import java.io.IOException;
import java.util.List;

/** What one type of assertion looks for, apart from its weight and its negation. */
interface AssertionCheck {
  Expectation expectation(RunConditions conditions);

  CheckResult check(CaseEvidence evidence) throws IOException;

  /** False for one whose limits are all for the other mode. */
  default boolean appliesIn(CaseMode mode) {
    return true;
  }

  /** The calls that it looks for. */
  default List<CallPattern> patterns() {
    return List.of();
  }

  /** The two halves of a sentence, around "should" or "should not". */
  record Expectation(String subject, String predicate) {}

  /** A check of one file or folder. An empty path stands for the response. */
  interface OnPath extends AssertionCheck {
    String path();
  }

  /**
   * The outcome of a check, before {@code not: true} is applied.
   *
   * @param actual what happened, in words
   * @param negatable whether {@code not: true} turns it round
   */
  record CheckResult(Status status, boolean negatable, String actual) {
    static CheckResult of(boolean holds, String actual) {
      return new CheckResult(holds ? Status.PASSED : Status.FAILED, true, actual);
    }

    /** What it would check is not there, so it fails even if it is negated. */
    static CheckResult absent(String actual) {
      return new CheckResult(Status.FAILED, false, actual);
    }

    /** Undecided through no fault of the agent, so the case gets no score. */
    static CheckResult unknown(String actual) {
      return new CheckResult(Status.UNSCORED, false, actual);
    }

    CheckResult negate() {
      return negatable ? of(status == Status.FAILED, actual) : this;
    }
  }
}
