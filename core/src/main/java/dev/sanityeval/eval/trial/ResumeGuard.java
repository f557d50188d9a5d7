package dev.sanityeval.eval.trial;

import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.support.errors.InputException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Refuses to resume a run in another kind of sandbox, or with an image that has changed. */
public final class ResumeGuard {
  private final Set<Isolation> earlier;

  public ResumeGuard(List<RunRecord> runs) {
    earlier =
        runs.stream()
            .flatMap(run -> run.entries().stream())
            .map(JournalEntry::result)
            .filter(TrialResult::scored)
            .map(TrialResult::isolation)
            .collect(Collectors.toSet());
  }

  /**
   * @throws InputException if trials under this isolation would be unlike the earlier ones
   */
  void check(Isolation now) {
    checkKind(now.sandbox());
    for (Isolation was : earlier) {
      if (now.image() != null
          && now.image().equals(was.image())
          && !Objects.equals(now.imageDigest(), was.imageDigest())) {
        throw new InputException(
            "--resume: image %s changed from %s to %s since the run began. Put it back, or start a new run."
                .formatted(now.image(), was.imageDigest(), now.imageDigest()));
      }
    }
  }

  public void checkKind(Isolation.Backend sandbox) {
    for (Isolation was : earlier) {
      if (was.sandbox() != sandbox) {
        throw new InputException(
            "--resume: the sandbox changed from %s to %s since the run began. Add --sandbox %1$s, or start a new run."
                .formatted(was.sandbox(), sandbox));
      }
    }
  }
}
