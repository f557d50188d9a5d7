package dev.sanityeval.grading.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.CaseMode;
import java.io.IOException;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * {@code any_of}. Every choice is looked at, so that one which cannot be decided is never missed.
 */
record AnyOfCheck(List<Assertion> choices) implements AssertionCheck {
  @Override
  public boolean appliesIn(CaseMode mode) {
    return choices.stream().anyMatch(choice -> choice.appliesIn(mode));
  }

  @Override
  public Expectation expectation(RunConditions runConditions) {
    return new Expectation(
        "one of these",
        choices.stream()
            .filter(choice -> choice.appliesIn(runConditions.mode()))
            .map(choice -> choice.expected(runConditions))
            .collect(joining("; ", "hold: ", "")));
  }

  @Override
  public CheckResult look(CaseEvidence evidence) throws IOException {
    Map<AssertionResult.Status, Set<String>> seen = new EnumMap<>(AssertionResult.Status.class);
    for (Assertion choice : choices) {
      AssertionResult result = choice.judge(evidence);
      seen.computeIfAbsent(result.status(), _ -> new LinkedHashSet<>()).add(result.actual());
    }
    Function<AssertionResult.Status, String> actual =
        status -> String.join("; ", seen.getOrDefault(status, Set.of()));
    if (seen.containsKey(AssertionResult.Status.UNSCORED)) {
      return new CheckResult(
          CheckResult.Truth.UNKNOWN, actual.apply(AssertionResult.Status.UNSCORED));
    }
    boolean holds = seen.containsKey(AssertionResult.Status.PASSED);
    return CheckResult.of(
        holds, actual.apply(holds ? AssertionResult.Status.PASSED : AssertionResult.Status.FAILED));
  }
}
