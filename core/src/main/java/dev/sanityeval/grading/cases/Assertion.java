package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One entry of a case's {@code assertions}.
 *
 * @param name empty if it was given none
 */
public record Assertion(
    String type,
    String name,
    double weight,
    boolean negated,
    Set<CaseMode> modes,
    AssertionCheck check) {
  private static final int MAX_TEXT_LENGTH = 1_000;

  boolean appliesIn(CaseMode mode) {
    return modes.contains(mode) && check.appliesIn(mode);
  }

  /** Its check and those inside it, as far as they apply. */
  Stream<AssertionCheck> checks(CaseMode mode) {
    if (!appliesIn(mode)) {
      return Stream.empty();
    }
    return check instanceof AnyOfCheck(List<Assertion> choices)
        ? choices.stream().flatMap(choice -> choice.checks(mode))
        : Stream.of(check);
  }

  String expected(RunConditions runConditions) {
    AssertionCheck.Expectation expectation = check.expectation(runConditions);
    return expectation.subject()
        + (negated ? " should not " : " should ")
        + expectation.predicate();
  }

  AssertionResult judge(CaseEvidence evidence) throws IOException {
    RunConditions runConditions = evidence.runConditions();
    if (!appliesIn(runConditions.mode())) {
      RunConditions other = new RunConditions(runConditions.mode().other(), 1);
      return result(
          AssertionResult.Status.SKIPPED,
          other,
          "it is not for " + runConditions.mode().label() + " mode");
    }
    CheckResult finding = check.look(evidence);
    AssertionResult.Status status =
        switch (finding.truth()) {
          case TRUE -> negated ? AssertionResult.Status.FAILED : AssertionResult.Status.PASSED;
          case FALSE -> negated ? AssertionResult.Status.PASSED : AssertionResult.Status.FAILED;
          case VOID -> AssertionResult.Status.FAILED;
          case UNKNOWN -> AssertionResult.Status.UNSCORED;
        };
    return result(status, runConditions, finding.actual());
  }

  private AssertionResult result(
      AssertionResult.Status status, RunConditions runConditions, String actual) {
    return new AssertionResult(
        type,
        name.isEmpty() ? null : name,
        weight,
        status,
        fit(expected(runConditions)),
        fit(actual));
  }

  private static String fit(String text) {
    return Wording.oneLine(Wording.shorten(text, MAX_TEXT_LENGTH));
  }
}
