package dev.sanityeval.eval.trial;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.disk.DiskQuotas;
import dev.sanityeval.eval.store.TrialFolder;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.grading.TrialFiles;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Decides what the disk limit, and a disk that others filled, mean for one trial. */
final class DiskFailures {
  private static final String ADVICE = "Free some space or lower --parallel, and resume the run.";

  /** A write that failed is no excuse for these. */
  private static final Set<FailureKind> OWN_DOING =
      Set.of(FailureKind.DISK_LIMIT, FailureKind.FALSE_REPORT, FailureKind.INTEGRITY_VIOLATION);

  private final DiskQuotas disks;
  private final TrialFolder folder;
  private final long shortagesAtStart;
  private final long breachesAtStart;

  /** Call it when the trial starts, on its thread. */
  DiskFailures(DiskQuotas disks, TrialFolder folder) {
    this.disks = disks;
    this.folder = folder;
    shortagesAtStart = disks.shortages();
    breachesAtStart = disks.breachesOfThisThread();
  }

  /** The trial's own sandboxes include those that ran the tests on an earlier attempt. */
  private boolean wasFilledByOthers() {
    return disks.shortages() != shortagesAtStart && disks.breachesOfThisThread() == breachesAtStart;
  }

  /**
   * The outcome if the agent's sandbox was stopped. Its files are then gone, and nothing is graded.
   */
  Optional<Classification> ofAgentIn(Path workspace) throws IOException {
    DiskQuotas.Stop stop = disks.stopIn(workspace).orElse(null);
    if (stop == null) {
      return Optional.empty();
    }
    String error = "the agent " + stop.why();
    folder.note(TrialLogs.AGENT_LOG, error);
    noteNotGraded();
    return Optional.of(
        stop.reason() == ExitStatus.Reason.DISK_LIMIT
            ? Classification.failed(
                TrialResult.Status.FAIL, 0, FailureKind.DISK_LIMIT, TrialLogs.AGENT_LOG, error)
            : unscored(error));
  }

  /** Takes a failure off the agent if a disk was full meanwhile, through no fault of its own. */
  Classification excuse(Classification outcome) throws IOException {
    TrialResult.Failure failure = outcome.failure();
    if (failure == null
        || failure.owner() != FailureKind.Owner.AGENT
        || OWN_DOING.contains(failure.kind())
        || !wasFilledByOthers()) {
      return outcome;
    }
    String error = "the disk was full while the trial ran, which may be why " + outcome.error();
    folder.note(TrialLogs.AGENT_LOG, error);
    return unscored(error);
  }

  /**
   * The outcome of a trial whose own files could not be written while a sandbox filled the disk.
   *
   * @throws IOException the error itself, if that was not so
   */
  Classification excuse(IOException error) throws IOException {
    if (disks.shortages() == shortagesAtStart) {
      throw error;
    }
    String text = "the disk was full while the trial ran: " + Wording.describe(error);
    folder.note(TrialLogs.AGENT_LOG, text);
    noteNotGraded();
    return unscored(text);
  }

  private void noteNotGraded() throws IOException {
    folder.note(TrialFiles.TEST_LOG, "the trial was not graded; see " + TrialLogs.AGENT_LOG);
  }

  private static Classification unscored(String error) {
    return Classification.unscored(
        FailureKind.HOST_OUT_OF_DISK, TrialLogs.AGENT_LOG, error + ". " + ADVICE);
  }
}
