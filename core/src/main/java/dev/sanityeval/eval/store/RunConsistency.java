package dev.sanityeval.eval.store;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.support.io.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds where a run contradicts itself. {@code verify} reports that, and {@code export} stops. */
public final class RunConsistency {
  /**
   * @param line of the journal, from 1
   */
  public record JournalError(int line, String detail) {}

  private RunConsistency() {}

  /** A task that is planned twice would count twice, and its folder becomes part of paths. */
  public static Optional<String> planError(RunConfig config) {
    Set<String> ids = new HashSet<>();
    Set<String> folders = new HashSet<>();
    for (RunConfig.PlannedTask task : config.plan()) {
      if (!task.folder().matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._+-]{0,254}")) {
        return Optional.of("the folder of " + task.id() + " is not a plain name within the run");
      }
      if (task.skipped() != null && config.cases() == null) {
        return Optional.of(task.id() + " is skipped, and only a case can be");
      }
      if (!ids.add(task.id()) || !folders.add(task.folder())) {
        return Optional.of(task.id() + ", or its folder, is planned twice");
      }
    }
    return Optional.empty();
  }

  /** The first entry that is not for an open trial, or whose score does not match its tests. */
  public static Optional<JournalError> journalError(RunRecord run) {
    Map<String, Double> openWeights = new HashMap<>();
    run.config().plan().forEach(task -> openWeights.put(task.id(), task.weight()));
    int line = 0;
    for (JournalEntry entry : run.entries()) {
      line++;
      TrialResult result = entry.result();
      String id = result.id();
      Double weight = result.scored() ? openWeights.remove(id) : openWeights.get(id);
      if (weight == null) {
        return Optional.of(new JournalError(line, id + " was scored twice, or was never planned"));
      }
      if (result.scored() && !result.agreesWithItself(weight)) {
        return Optional.of(
            new JournalError(line, "the score of " + id + " does not follow from its tests"));
      }
    }
    return Optional.empty();
  }

  /**
   * @throws InputException if the run has no trial, or either kind of error
   */
  public static void require(RunRecord run) {
    Optional<String> planError =
        run.config().plan().isEmpty() ? Optional.of("it plans no trial") : planError(run.config());
    if (planError.isPresent()) {
      throw Json.damaged(run.folder().resolve(RunConfig.FILE), planError.get());
    }
    JournalError error = journalError(run).orElse(null);
    if (error != null) {
      throw Json.damaged(run.folder().resolve(Journal.FILE) + ":" + error.line(), error.detail());
    }
  }
}
