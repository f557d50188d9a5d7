package dev.sanityeval.export;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.attest.HarnessHashes;
import dev.sanityeval.attest.HarnessJson;
import dev.sanityeval.attest.HarnessLayout;
import dev.sanityeval.attest.HarnessRun;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.run.JournalEntry;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.TrialResult;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.Json;
import dev.sanityeval.task.Task;
import dev.sanityeval.trace.Behaviour;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A run in SanityHarness's three files, by that tool's rules and with its hashes. */
final class HarnessExport {
  private static final Set<String> QUOTA = Set.of("no_quota", "rate_limited");
  private static final String SOLUTION = "solution";

  private HarnessExport() {}

  static void export(List<Run> runs, TasksAtHand tasks, Destination destination, Notices notices)
      throws IOException {
    for (Run run : runs) {
      Path folder = run.below(destination.path());
      HarnessRun converted = convert(run);
      ObjectNode attestation = converted.attestation(harness(run.config()), hashes(run, tasks));
      destination.add(folder.resolve(HarnessRun.SUMMARY), text(converted.summary()));
      destination.add(folder.resolve(HarnessRun.ATTESTATION), text(attestation));
      Path submission = folder.resolve(HarnessRun.SUBMISSION);
      if (run.complete()) {
        destination.add(submission, text(converted.submission(attestation)));
      } else {
        destination.requireAbsent(submission);
        notices.warn(run.name() + ": an incomplete run gets no " + HarnessRun.SUBMISSION + ".");
      }
      if (run.config().mock()) {
        notices.warn(
            run.name() + ": a script stood in for the model, which this format cannot say.");
      }
    }
  }

  private static String text(JsonNode json) {
    return Plain.json(HarnessJson.indented(json));
  }

  private static HarnessRun convert(Run run) {
    RunConfig config = run.config();
    ObjectNode settings =
        Json.object()
            .put("agent", config.agent())
            .put("model", requireNonNullElse(config.model(), HarnessRun.NO_MODEL))
            .put("reasoning", config.reasoning())
            .put("timestamp", config.timestamp())
            .put("tier", config.tier())
            .put("difficulty", config.difficulty())
            .put("timeout", config.timeout())
            .put("parallel", config.parallel())
            .put("use_mcp_tools", config.allowances().useMcpTools())
            .put("use_skills", config.allowances().useSkills())
            .put("disable_mcp", config.allowances().disableMcp())
            .put("sandbox", !config.noSandbox())
            .put("legacy", config.legacy());
    return new HarnessRun(
        settings,
        run.trials().stream().filter(Trial::scored).map(HarnessExport::result).toList(),
        run.trials().stream().filter(t -> !t.settled()).map(HarnessExport::skipped).toList());
  }

  private static ObjectNode result(Trial trial) {
    TrialResult result = trial.result().orElseThrow();
    Behaviour habits = requireNonNullElse(result.behaviour(), Behaviour.NONE);
    boolean traced = result.behaviour() != null;
    return HarnessLayout.RESULT.arrange(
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
            .put("weighted_score", HarnessRun.score(trial.status(), result.weight()))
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
  private static ObjectNode skipped(Trial trial) {
    String why =
        trial
            .result()
            .map(HarnessExport::kind)
            .map(kind ->
                kind.equals("bad_key")
                    ? "auth"
                    : QUOTA.contains(kind) ? "quota_exhausted" : "infra")
            .orElse("none");
    return HarnessLayout.SKIPPED.arrange(common(trial).put("failure_class", why));
  }

  private static ObjectNode common(Trial trial) {
    long quota = trial.earlier().stream().map(HarnessExport::kind).filter(QUOTA::contains).count();
    TrialResult result = trial.result().orElse(null);
    return Json.object()
        .put("task", trial.task().id())
        .put("error", result == null ? "not run" : result.error())
        .put("quota_retries", quota)
        .put("infra_retries", trial.earlier().size() - quota)
        .put("agent_timed_out", result != null && result.agentTimedOut());
  }

  private static String kind(TrialResult result) {
    return result.failure() == null ? "" : result.failure().kind();
  }

  /** The product's name keeps the result from being taken for one of that tool's own. */
  private static ObjectNode harness(RunConfig config) {
    return Json.object()
        .put("version", "sanity-eval " + config.harness().version())
        .put("build_date", config.harness().buildDate())
        .put("weight_version", "task.toml");
  }

  private static ObjectNode hashes(Run run, TasksAtHand tasks) throws IOException {
    ObjectNode hashes = Json.object();
    for (Trial trial : run.trials().stream().filter(Trial::scored).toList()) {
      if (run.config().cases()
          != null) { // That tool has no cases, and so no hashes of its own for one.
        hashes
            .putObject(trial.task().id())
            .put("task_hash", trial.task().hash())
            .putNull("solution_hash");
        continue;
      }
      TasksAtHand.Found found = tasks.of(trial);
      hashes
          .putObject(trial.task().id())
          .put("task_hash", found.harnessHash())
          .put("solution_hash", solutionHash(run, trial, found.task()));
    }
    return hashes;
  }

  /** Null where the folder never held each stub as it was graded. */
  private static @Nullable String solutionHash(Run run, Trial trial, Task task) throws IOException {
    JournalEntry entry = requireNonNull(trial.last());
    List<String> stubs =
        HarnessHashes.stubsOf(task).stream().map(stub -> SOLUTION + "/" + stub).toList();
    if (task.files().tree() != null
        || entry.result().solutionRedacted()
        || !entry.files().keySet().containsAll(stubs)) {
      return null;
    }
    String folder = trial.task().folder();
    // This refuses links and huge files, so it comes before the comparison.
    String hash = HarnessHashes.ofSolution(task, run.folder(), folder + "/" + SOLUTION);
    for (String stub : stubs) {
      Path file = run.folder().resolve(folder).resolve(stub);
      if (!Blake3.of(file).equals(entry.files().get(stub))) {
        throw Json.damaged(file.toString(), "its hash is not the one in the journal");
      }
    }
    return hash;
  }
}
