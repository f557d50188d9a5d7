package dev.sanityeval.run;

import dev.sanityeval.agent.BareModel;
import dev.sanityeval.cases.Case;
import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.cases.Footing;
import dev.sanityeval.cases.Mode;
import dev.sanityeval.replay.Recording;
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
    Footing footing,
    String source,
    Optional<Recording> recording,
    Optional<Path> recordTo,
    Optional<BareModel> judge) {

  public Optional<String> skipped() {
    return subject.skippedIn(footing.mode());
  }

  /** Empty for one that is skipped. */
  public Optional<String> answeredBy() {
    return Optional.of(
            footing.mode() == Mode.LIVE
                ? "provider"
                : recording.isPresent() ? "recording" : "script")
        .filter(_ -> skipped().isEmpty());
  }

  Optional<Integer> timeoutSeconds() {
    return subject.timeout().in(footing.mode()).map(Double::intValue);
  }

  CaseResult unchecked() {
    return CaseResult.unchecked(subject, footing.mode(), source, answeredBy().orElse(null));
  }

  /** Its assertions and its answers, which no agent may see. */
  Stream<Path> secrets(String agent) {
    return Stream.of(
        subject.source(), subject.folder().resolve(Case.RECORDINGS), subject.recordingFor(agent));
  }
}
