package dev.sanityeval.grading.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.AssertionResult;
import dev.sanityeval.domain.trial.AssertionResult.Status;
import dev.sanityeval.domain.trial.CaseMode;
import java.io.IOException;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code any_of}. Every choice is checked, so that an undecided one is always noticed. */
record AnyOfCheck(List<Assertion> choices) implements AssertionCheck {
  @Override
  public boolean appliesIn(CaseMode mode) {
    return choices.stream().anyMatch(choice -> choice.appliesIn(mode));
  }

  @Override
  public Expectation expectation(RunConditions conditions) {
    return new Expectation(
        "one of these",
        choices.stream()
            .filter(choice -> choice.appliesIn(conditions.mode()))
            .map(choice -> choice.expected(conditions))
            .collect(joining("; ", "hold: ", "")));
  }

  @Override
  public CheckResult check(CaseEvidence evidence) throws IOException {
    Map<Status, Set<String>> seen = new EnumMap<>(Status.class);
    for (Assertion choice : choices) {
      AssertionResult result = choice.evaluate(evidence);
      seen.computeIfAbsent(result.status(), _ -> new LinkedHashSet<>()).add(result.actual());
    }
    if (seen.containsKey(Status.UNSCORED)) {
      return CheckResult.unknown(String.join("; ", seen.get(Status.UNSCORED)));
    }
    boolean holds = seen.containsKey(Status.PASSED);
    Set<String> actual = seen.getOrDefault(holds ? Status.PASSED : Status.FAILED, Set.of());
    return CheckResult.of(holds, String.join("; ", actual));
  }
}
