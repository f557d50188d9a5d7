package dev.sanityeval.domain.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Added;
import dev.sanityeval.support.io.Installation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * run-config.json: what a run set out to do, written before its first trial and never again.
 *
 * @param repeat which of its agent's repeats in a plan this is, from 1
 * @param conditions what else must stay the same for the run to be resumed
 * @param cases null unless its tasks are cases
 * @param shard null unless it is one; {@code plan} then has its share of {@code taskList}
 * @param cluster null unless it began on one
 */
public record RunConfig(
    int formatVersion,
    String agent,
    @Nullable String model,
    @Nullable String reasoning,
    boolean mock,
    String tier,
    String difficulty,
    String lang,
    String tasks,
    int timeout,
    int parallel,
    boolean noSandbox,
    boolean legacy,
    boolean keepWorkspaces,
    @JsonUnwrapped AgentCapabilities capabilities,
    @Added int repeat,
    @Added int maxAttempts,
    @Added SpendingCaps runCaps,
    @Added SpendingCaps trialCaps,
    @Added @JsonProperty("governance") @Nullable PolicySnapshot policySnapshot,
    List<String> taskList,
    String createdAt,
    String timestamp,
    Installation.Build harness,
    List<PlannedTask> plan,
    Map<String, String> conditions,
    Sources sources,
    @Added @Nullable CaseOptions cases,
    @Added @Nullable Shard shard,
    @Added @Nullable ClusterAddress cluster) {

  public static final String FILE = "run-config.json";

  public RunConfig {
    repeat = Math.max(repeat, 1);
    maxAttempts = Math.max(maxAttempts, 1);
    runCaps = requireNonNullElse(runCaps, SpendingCaps.NONE);
    trialCaps = requireNonNullElse(trialCaps, SpendingCaps.NONE);
  }

  /**
   * A task as it was when the run began.
   *
   * @param skipped why a case does not run; null for any that does
   */
  public record PlannedTask(
      String id,
      String language,
      String tier,
      String difficulty,
      double weight,
      String hash,
      String folder,
      @Added @Nullable String skipped) {}

  /** Where the run's input came from, so that {@code --resume} needs no other flag. */
  public record Sources(
      String workingDir,
      @Nullable String configFile,
      @Nullable String tasksDir,
      @Nullable String mock,
      @Nullable String modelFlag,
      @Nullable String reasoningFlag,
      @Nullable Integer timeoutFlag,
      @Added @Nullable String providerFlag,
      @Added @Nullable String policyFlag,
      @Added @Nullable String roleFlag,
      @Added @Nullable SandboxKind sandboxFlag) {}

  RunConfig toShard(Shard part, List<PlannedTask> share, Map<String, String> terms) {
    return placed(part, share, terms, this, cluster, parallel, policySnapshot);
  }

  /** What this shard's run is with all its tasks, had it begun when the other did. */
  public RunConfig toWhole(List<PlannedTask> all, RunConfig begun) {
    Map<String, String> terms = new TreeMap<>(conditions);
    terms.remove(Shard.WHOLE);
    return placed(null, all, terms, begun, cluster, parallel, policySnapshot);
  }

  public RunConfig toCluster(ClusterAddress clusterAddress, int parallel, PolicySnapshot rules) {
    return placed(shard, plan, conditions, this, clusterAddress, parallel, rules);
  }

  private RunConfig placed(
      @Nullable Shard part,
      List<PlannedTask> share,
      Map<String, String> terms,
      RunConfig begun,
      @Nullable ClusterAddress clusterAddress,
      int parallel,
      @Nullable PolicySnapshot rules) {
    return new RunConfig(
        formatVersion,
        agent,
        model,
        reasoning,
        mock,
        tier,
        difficulty,
        lang,
        tasks,
        timeout,
        parallel,
        noSandbox,
        legacy,
        keepWorkspaces,
        capabilities,
        repeat,
        maxAttempts,
        runCaps,
        trialCaps,
        rules,
        taskList,
        begun.createdAt,
        begun.timestamp,
        harness,
        share,
        terms,
        sources,
        cases,
        part,
        clusterAddress);
  }

  /** What would make trials under the other configuration unlike those under this one. */
  public List<String> changesIn(RunConfig now) {
    List<String> changes = new ArrayList<>();
    compare("the agent", agent, now.agent, changes);
    compare("the model", model, now.model, changes);
    compare("the reasoning level", reasoning, now.reasoning, changes);
    compare("--timeout", sources.timeoutFlag, now.sources.timeoutFlag, changes);
    compare("--no-sandbox", noSandbox, now.noSandbox, changes);
    compare("--legacy", legacy, now.legacy, changes);
    changes.addAll(
        requireNonNullElse(policySnapshot, PolicySnapshot.NONE)
            .changesIn(requireNonNullElse(now.policySnapshot, PolicySnapshot.NONE)));
    compare("--max-attempts", maxAttempts, now.maxAttempts, changes);
    compare("what the agent is allowed", capabilities.flags(), now.capabilities.flags(), changes);
    compare("the caps of a trial", trialCaps.phrases(), now.trialCaps.phrases(), changes);
    if (!Set.copyOf(taskList).equals(Set.copyOf(now.taskList))) {
      compare("the tasks", Wording.list(taskList, 5), Wording.list(now.taskList, 5) + " ", changes);
    }
    Map<String, String> hashes = new HashMap<>();
    now.plan.forEach(task -> hashes.put(task.id(), task.hash()));
    plan.stream()
        .filter(task -> !hashes.getOrDefault(task.id(), task.hash()).equals(task.hash()))
        .forEach(task -> changes.add("the files of task " + task.id() + " changed"));
    conditions.forEach((name, value) -> {
      String current = now.conditions.getOrDefault(name, value);
      if (!value.startsWith("blake3:") && !current.startsWith("blake3:")) {
        compare(name, value, current, changes);
      } else if (!value.equals(current)) {
        changes.add(name + " changed");
      }
    });
    return changes;
  }

  private static void compare(
      String what, @Nullable Object was, @Nullable Object is, List<String> changes) {
    if (!Objects.equals(was, is)) {
      changes.add(
          "%s changed from %s to %s"
              .formatted(what, Objects.toString(was, "none"), Objects.toString(is, "none"))
              .strip());
    }
  }
}
