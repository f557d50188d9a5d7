package dev.sanityeval.cases;

import dev.sanityeval.problem.Wording;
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
    String type, String name, double weight, boolean negated, Set<Mode> modes, Check check) {
  private static final int LONGEST_TEXT = 1_000;

  boolean appliesIn(Mode mode) {
    return modes.contains(mode) && check.appliesIn(mode);
  }

  /** Its check and those inside it, as far as they apply. */
  Stream<Check> checks(Mode mode) {
    if (!appliesIn(mode)) {
      return Stream.empty();
    }
    return check instanceof AnyOf(List<Assertion> choices)
        ? choices.stream().flatMap(choice -> choice.checks(mode))
        : Stream.of(check);
  }

  String expected(Footing footing) {
    Check.Expectation expectation = check.expectation(footing);
    return expectation.subject()
        + (negated ? " should not " : " should ")
        + expectation.predicate();
  }

  AssertionResult judge(Evidence evidence) throws IOException {
    Footing footing = evidence.footing();
    if (!appliesIn(footing.mode())) {
      Footing other = new Footing(footing.mode().other(), 1);
      return result(
          AssertionResult.Status.SKIPPED,
          other,
          "it is not for " + footing.mode().label() + " mode");
    }
    Finding finding = check.look(evidence);
    AssertionResult.Status status =
        switch (finding.truth()) {
          case TRUE -> negated ? AssertionResult.Status.FAILED : AssertionResult.Status.PASSED;
          case FALSE -> negated ? AssertionResult.Status.PASSED : AssertionResult.Status.FAILED;
          case VOID -> AssertionResult.Status.FAILED;
          case UNKNOWN -> AssertionResult.Status.UNSCORED;
        };
    return result(status, footing, finding.actual());
  }

  private AssertionResult result(AssertionResult.Status status, Footing footing, String actual) {
    return new AssertionResult(
        type, name.isEmpty() ? null : name, weight, status, fit(expected(footing)), fit(actual));
  }

  private static String fit(String text) {
    return Wording.oneLine(Wording.shorten(text, LONGEST_TEXT));
  }
}
