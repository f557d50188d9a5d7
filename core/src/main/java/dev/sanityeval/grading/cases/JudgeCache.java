package dev.sanityeval.grading.cases;

import dev.sanityeval.domain.trial.JudgeRuling;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives each rubric one ruling in a trial: a stored one if there is any, else a judge's. */
public final class JudgeCache implements CaseEvidence.Judge {
  private final List<JudgeRuling> stored;
  private final Optional<? extends CaseEvidence.Judge> judge;
  private final Map<String, JudgeRuling> given = new LinkedHashMap<>();

  public JudgeCache(List<JudgeRuling> stored, Optional<? extends CaseEvidence.Judge> judge) {
    this.stored = stored;
    this.judge = judge;
  }

  @Override
  public JudgeRuling rule(String rubric, String response) throws IOException {
    Optional<JudgeRuling> known =
        Stream.concat(given.values().stream(), stored.stream())
            .filter(one -> one.isOn(rubric, response))
            .findFirst();
    if (known.isEmpty() && judge.isEmpty()) {
      throw new EnvironmentException(
          FailureKind.JUDGE_FAILED,
          "the recording has no ruling on this rubric and this response; record the case again with --record");
    }
    JudgeRuling ruling =
        known.isPresent() ? known.get() : judge.orElseThrow().rule(rubric, response);
    given.put(rubric, ruling);
    return ruling;
  }

  public List<JudgeRuling> given() {
    return List.copyOf(given.values());
  }
}
