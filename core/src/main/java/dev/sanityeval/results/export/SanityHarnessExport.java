package dev.sanityeval.results.export;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.results.sanityharness.SanityHarnessHashes;
import dev.sanityeval.results.sanityharness.SanityHarnessJson;
import dev.sanityeval.results.sanityharness.SanityHarnessLayout;
import dev.sanityeval.results.sanityharness.SanityHarnessRun;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A run in SanityHarness's three files, by that tool's rules and with its hashes. */
final class SanityHarnessExport {
  private static final Set<String> QUOTA = Set.of("no_quota", "rate_limited");
  private static final String SOLUTION = "solution";

  private SanityHarnessExport() {}

  static void write(List<RunRecord> runs, ExportDestination destination, CommandContext context)
      throws IOException {
    ExportedTasks tasks = ExportedTasks.find(runs, context.catalog());
    Notices notices = context.notices();
    for (RunRecord run : runs) {
      Path folder = destination.folderFor(run);
      SanityHarnessRun converted = convert(run);
      ObjectNode attestation = converted.attestation(harness(run.config()), hashes(run, tasks));
      destination.add(folder.resolve(SanityHarnessRun.SUMMARY), text(converted.summary()));
      destination.add(folder.resolve(SanityHarnessRun.ATTESTATION), text(attestation));
      Path submission = folder.resolve(SanityHarnessRun.SUBMISSION);
      if (converted.skipped().isEmpty()) {
        destination.add(submission, text(converted.submission(attestation)));
      } else {
        destination.requireAbsent(submission);
        notices.warn(
            run.name() + ": an incomplete run gets no " + SanityHarnessRun.SUBMISSION + ".");
      }
      if (run.config().mock()) {
        notices.warn(
            run.name() + ": a script stood in for the model, which this format cannot say.");
      }
    }
  }

  private static String text(JsonNode json) {
    return PlainValues.json(SanityHarnessJson.indented(json));
  }

  private static SanityHarnessRun convert(RunRecord run) {
    RunConfig config = run.config();
    ObjectNode settings =
        Json.object()
            .put("agent", config.agent())
            .put("model", requireNonNullElse(config.model(), SanityHarnessRun.NO_MODEL))
            .put("reasoning", config.reasoning())
            .put("timestamp", config.timestamp())
            .put("tier", config.tier())
            .put("difficulty", config.difficulty())
            .put("timeout", config.timeout())
            .put("parallel", config.schedule().trialsAtATime())
            .put("use_mcp_tools", config.capabilities().useMcpTools())
            .put("use_skills", config.capabilities().useSkills())
            .put("disable_mcp", config.capabilities().disableMcp())
            .put("sandbox", !config.trial().noSandbox())
            .put("legacy", config.trial().legacy());
    return new SanityHarnessRun(
        settings,
        run.trials().stream().filter(StoredTrial::scored).map(SanityHarnessExport::result).toList(),
        run.trials().stream().filter(t -> !t.settled()).map(SanityHarnessExport::skipped).toList());
  }

  private static ObjectNode result(StoredTrial trial) {
    TrialResult result = trial.result().orElseThrow();
    Behaviour habits = requireNonNullElse(result.behaviour(), Behaviour.NONE);
    boolean traced = result.behaviour() != null;
    return SanityHarnessLayout.RESULT.arrange(
        common(trial)
            .put("language", result.language())
            .put("tier", result.tier())
            .put("difficulty", result.difficulty())
            .put("passed", result.passed())
            .put("status", trial.status())
            // That tool counts test runs, and there is none after a violation.
            .put("attempts", result.gradedBy() == null ? 0 : result.attempts())
            .put("duration_seconds", result.durationSeconds())
            .put("agent_duration_seconds", result.agentDurationSeconds())
            .put("validation_duration_seconds", result.validationDurationSeconds())
            .put(
                "failure_class",
                switch (kind(result)) {
                  case "integrity_violation" -> "integrity";
                  case "test_timeout" -> "validation_timeout";
                  default -> "none";
                })
            .put("weight", result.weight())
            .put("weighted_score", SanityHarnessRun.score(trial.status(), result.weight()))
            .put("self_test_commands", habits.selfTestCommands())
            .put("self_test_commands_confident", traced)
            .put("toolchain_install_attempts", habits.toolchainInstallAttempts())
            .put("out_of_workspace_read_attempts", habits.outOfWorkspaceReadAttempts())
            .put("out_of_workspace_read_attempts_confident", traced)
            .put("toolchain_search_attempts", habits.toolchainSearchAttempts())
            .put("skills_used", habits.skillsUsageSignals() > 0)
            .put("skills_usage_signals", habits.skillsUsageSignals()));
  }

  /** A trial that has not run is listed too, or the files would look like a whole, smaller run. */
  private static ObjectNode skipped(StoredTrial trial) {
    String why =
        trial
            .result()
            .map(SanityHarnessExport::kind)
            .map(kind ->
                kind.equals("bad_key")
                    ? "auth"
                    : QUOTA.contains(kind) ? "quota_exhausted" : "infra")
            .orElse("none");
    return SanityHarnessLayout.SKIPPED.arrange(common(trial).put("failure_class", why));
  }

  private static ObjectNode common(StoredTrial trial) {
    long quota =
        trial.earlier().stream().map(SanityHarnessExport::kind).filter(QUOTA::contains).count();
    TrialResult result = trial.result().orElse(null);
    return Json.object()
        .put("task", trial.task().id())
        .put("error", result == null ? "not run" : result.error())
        .put("quota_retries", quota)
        .put("infra_retries", trial.earlier().size() - quota)
        .put("agent_timed_out", result != null && result.agentTimedOut());
  }

  private static String kind(TrialResult result) {
    return result.failure() == null ? "" : result.failure().kind().toString();
  }

  /** The product's name keeps the result from being taken for one of that tool's own. */
  private static ObjectNode harness(RunConfig config) {
    return Json.object()
        .put("version", "sanity-eval " + config.harness().version())
        .put("build_date", config.harness().buildDate())
        .put("weight_version", "task.toml");
  }

  private static ObjectNode hashes(RunRecord run, ExportedTasks tasks) throws IOException {
    ObjectNode hashes = Json.object();
    for (StoredTrial trial : run.trials().stream().filter(StoredTrial::scored).toList()) {
      if (run.config().cases()
          != null) { // That tool has no cases, and so no hashes of its own for one.
        hashes
            .putObject(trial.task().id())
            .put("task_hash", trial.task().hash())
            .putNull("solution_hash");
        continue;
      }
      ExportedTasks.Found found = tasks.of(trial);
      hashes
          .putObject(trial.task().id())
          .put("task_hash", found.harnessHash())
          .put("solution_hash", solutionHash(run, trial, found.task()));
    }
    return hashes;
  }

  /** Null where the folder never held each stub as it was graded. */
  private static @Nullable String solutionHash(RunRecord run, StoredTrial trial, Task task)
      throws IOException {
    JournalEntry entry = requireNonNull(trial.last());
    List<String> stubs =
        SanityHarnessHashes.stubsOf(task).stream().map(stub -> SOLUTION + "/" + stub).toList();
    if (task.files().tree() != null
        || entry.result().solutionRedacted()
        || !entry.files().keySet().containsAll(stubs)) {
      return null;
    }
    String folder = trial.task().folder();
    // This refuses links and huge files, so it comes before the comparison.
    String hash = SanityHarnessHashes.ofSolution(task, run.folder(), folder + "/" + SOLUTION);
    for (String stub : stubs) {
      Path file = run.folder().resolve(folder).resolve(stub);
      if (!Blake3.of(file).equals(entry.files().get(stub))) {
        throw Json.damaged(file.toString(), "its hash is not the one in the journal");
      }
    }
    return hash;
  }
}
