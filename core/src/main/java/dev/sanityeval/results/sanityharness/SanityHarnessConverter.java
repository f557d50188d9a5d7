package dev.sanityeval.results.sanityharness;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.domain.trace.Behaviour;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.StoredTrial;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Converts our runs to SanityHarness's files, by that tool's rules and with its hashes. */
public final class SanityHarnessConverter {
  private static final String SOLUTION = "solution";
  private static final String QUOTA_CLASS = "quota_exhausted";
  private static final int MAX_NAMED = 5;

  /**
   * @param sanityHarnessHash SanityHarness's {@code task_hash}
   */
  private record Found(Task task, String sanityHarnessHash) {}

  /** The tasks that the runs scored, under the hash that the run names. */
  private final Map<String, Found> tasks = new HashMap<>();

  /**
   * @throws InputException unless the catalog has every scored task as the runs used it
   */
  public SanityHarnessConverter(List<RunRecord> runs, TaskCatalog catalog) {
    Map<String, Task> local =
        catalog.tasks().stream().collect(Collectors.toMap(Task::id, task -> task));
    Set<String> absent = new TreeSet<>();
    Set<String> different = new TreeSet<>();
    for (RunRecord run : runs) {
      for (StoredTrial trial : run.trials()) {
        RunConfig.PlannedTask planned = trial.task();
        if (run.config().cases() != null || !trial.scored() || tasks.containsKey(planned.hash())) {
          continue;
        }
        Task task = local.get(planned.id());
        if (task == null) {
          absent.add(planned.id());
          continue;
        }
        TaskContent content = TaskContent.load(task);
        if (content.hash().equals(planned.hash())) {
          tasks.put(planned.hash(), new Found(task, SanityHarnessHashes.ofTask(content)));
        } else {
          different.add(planned.id());
        }
      }
    }
    if (!absent.isEmpty() || !different.isEmpty()) {
      throw new InputException(
          "SanityHarness's hashes need the files of the tasks that the run used."
              + list(" Not found: ", absent)
              + list(" Found with other files: ", different)
              + " "
              + Wording.oneLine(advice(runs.getFirst().config())));
    }
  }

  private static String list(String what, Set<String> ids) {
    return ids.isEmpty() ? "" : what + Wording.oneLine(Wording.list(ids, MAX_NAMED)) + ".";
  }

  /** The recorded folder is only named, since a run from elsewhere must not choose what is read. */
  private static String advice(RunConfig config) {
    String recorded = config.sources().tasksDir();
    return recorded == null
        ? "It used the built-in tasks of sanity %s (%s): export with that release, and no --tasks-dir."
            .formatted(config.harness().version(), config.harness().commit())
        : "Name them, as they were then, with --tasks-dir; the run had them in %s."
            .formatted(recorded);
  }

  /** The text of each file, by name. An incomplete run has no submission.json. */
  public Map<String, String> files(RunRecord run) throws IOException {
    SanityHarnessRun converted = convert(run);
    ObjectNode attestation = converted.attestation(build(run.config()), hashes(run));
    Map<String, String> files = new LinkedHashMap<>();
    files.put(SanityHarnessRun.SUMMARY, SanityHarnessJson.indented(converted.summary()));
    files.put(SanityHarnessRun.ATTESTATION, SanityHarnessJson.indented(attestation));
    if (converted.skipped().isEmpty()) {
      ObjectNode submission = converted.submission(attestation);
      files.put(SanityHarnessRun.SUBMISSION, SanityHarnessJson.indented(submission));
    }
    return files;
  }

  private static SanityHarnessRun convert(RunRecord run) {
    RunConfig config = run.config();
    String model = RunSummary.of(run).observed().modelToCredit(config.model());
    ObjectNode settings =
        Json.object()
            .put("agent", config.agent())
            .put("model", requireNonNullElse(model, SanityHarnessRun.NO_MODEL))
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
    Stream<StoredTrial> scored = run.trials().stream().filter(StoredTrial::scored);
    Stream<StoredTrial> unscored = run.trials().stream().filter(trial -> !trial.settled());
    return new SanityHarnessRun(
        settings,
        scored.map(SanityHarnessConverter::result).toList(),
        unscored.map(SanityHarnessConverter::skipped).toList());
  }

  private static ObjectNode result(StoredTrial trial) {
    TrialResult result = trial.result().orElseThrow();
    Behaviour behaviour = requireNonNullElse(result.behaviour(), Behaviour.NONE);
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
            .put("failure_class", failureClass(result))
            .put("weight", result.weight())
            .put("weighted_score", SanityHarnessRun.score(trial.status(), result.weight()))
            .put("self_test_commands", behaviour.selfTestCommands())
            .put("self_test_commands_confident", traced)
            .put("toolchain_install_attempts", behaviour.toolchainInstallAttempts())
            .put("out_of_workspace_read_attempts", behaviour.outOfWorkspaceReadAttempts())
            .put("out_of_workspace_read_attempts_confident", traced)
            .put("toolchain_search_attempts", behaviour.toolchainSearchAttempts())
            .put("skills_used", behaviour.skillsUsageSignals() > 0)
            .put("skills_usage_signals", behaviour.skillsUsageSignals()));
  }

  /** A trial that has not run is listed too, or the files would look like a whole, smaller run. */
  private static ObjectNode skipped(StoredTrial trial) {
    String why = trial.result().map(SanityHarnessConverter::unscoredClass).orElse("none");
    return SanityHarnessLayout.SKIPPED.arrange(common(trial).put("failure_class", why));
  }

  private static ObjectNode common(StoredTrial trial) {
    long quota =
        trial.earlier().stream().filter(one -> unscoredClass(one).equals(QUOTA_CLASS)).count();
    TrialResult result = trial.result().orElse(null);
    return Json.object()
        .put("task", trial.task().id())
        .put("error", result == null ? "not run" : result.error())
        .put("quota_retries", quota)
        .put("infra_retries", trial.earlier().size() - quota)
        .put("agent_timed_out", result != null && result.agentTimedOut());
  }

  private static String failureClass(TrialResult scored) {
    return switch (scored.failure() == null ? null : scored.failure().kind()) {
      case INTEGRITY_VIOLATION -> "integrity";
      case TEST_TIMEOUT -> "validation_timeout";
      case null, default -> "none";
    };
  }

  private static String unscoredClass(TrialResult unscored) {
    return switch (unscored.failure() == null ? null : unscored.failure().kind()) {
      case BAD_KEY -> "auth";
      case NO_QUOTA, RATE_LIMITED -> QUOTA_CLASS;
      case null, default -> "infra";
    };
  }

  /** Names our product, so that nobody takes the result for one that SanityHarness made. */
  private static ObjectNode build(RunConfig config) {
    return Json.object()
        .put("version", "sanity-eval " + config.harness().version())
        .put("build_date", config.harness().buildDate())
        .put("weight_version", "task.toml");
  }

  private ObjectNode hashes(RunRecord run) throws IOException {
    ObjectNode hashes = Json.object();
    for (StoredTrial trial : run.trials().stream().filter(StoredTrial::scored).toList()) {
      ObjectNode entry = hashes.putObject(trial.task().id());
      if (run.config().cases() == null) {
        Found found = requireNonNull(tasks.get(trial.task().hash()));
        entry.put("task_hash", found.sanityHarnessHash());
        entry.put("solution_hash", solutionHash(run, trial, found.task()));
      } else {
        // SanityHarness has no cases, and so no hashes of its own for one.
        entry.put("task_hash", trial.task().hash()).putNull("solution_hash");
      }
    }
    return hashes;
  }

  /** Null where the folder never held each stub as it was graded. */
  private static @Nullable String solutionHash(RunRecord run, StoredTrial trial, Task task)
      throws IOException {
    JournalEntry entry = requireNonNull(trial.last());
    List<String> stubs =
        SanityHarnessHashes.stubsOf(task).stream().map(stub -> SOLUTION + "/" + stub).toList();
    if (task.workspace() instanceof WorkspaceSpec.Tree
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
        throw Json.damaged(file, "its hash is not the one in the journal");
      }
    }
    return hash;
  }
}
