package dev.sanityeval.eval.plan;

import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.domain.trial.CaseMode;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.RunConditions;
import dev.sanityeval.grading.cases.replay.Recording;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A case as one agent meets it in one mode.
 *
 * @param source what results call its file
 * @param recording the one that answers; empty where its script or the provider does
 * @param recordTo where a recording is to go
 * @param judge empty in mock mode, and where no assertion needs one
 */
public record CaseSetup(
    Case subject,
    RunConditions runConditions,
    String source,
    Optional<Recording> recording,
    Optional<Path> recordTo,
    Optional<ModelClient> judge) {

  public Optional<String> skipped() {
    return subject.skippedIn(runConditions.mode());
  }

  /** Empty for one that is skipped. */
  public Optional<String> answeredBy() {
    return Optional.of(
            runConditions.mode() == CaseMode.LIVE
                ? "provider"
                : recording.isPresent() ? "recording" : "script")
        .filter(_ -> skipped().isEmpty());
  }

  Optional<Integer> timeoutSeconds() {
    return subject.timeout().in(runConditions.mode()).map(Double::intValue);
  }

  public CaseResult unchecked() {
    return CaseResult.unchecked(subject, runConditions.mode(), source, answeredBy().orElse(null));
  }

  /** Its assertions and its answers, which no agent may see. */
  public Stream<Path> secrets(String agent) {
    return Stream.of(
        subject.source(), subject.folder().resolve(Case.RECORDINGS), subject.recordingFor(agent));
  }
}
