package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.eval.WorkerTrialRunner;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.eval.plan.RunOptions;
import dev.sanityeval.eval.plan.TrialSubject;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/**
 * What a worker needs for the trials of a plan, as the store holds it. It defines no agent.
 *
 * @param nonce new with each coordinator, so that a resumed run does not reuse a worker's stale
 *     state
 * @param agents the first run of each agent
 * @param files the hash of the archive with the tasks, the scripts and the policies
 */
record ClusterJob(String nonce, Isolation.Backend sandbox, List<RunConfig> agents, String files) {
  static final String TASKS = "tasks";

  /**
   * @return its hash
   */
  static String send(Plan plan, Isolation.Backend sandbox, ClusterStore store) throws IOException {
    List<RunConfig> agents =
        plan.runs().stream().map(Plan.Run::config).filter(config -> config.repeat() == 1).toList();
    String files =
        ChunkedArchive.send(
            store,
            archive -> {
              packTasks(plan, archive);
              for (int agentIndex = 0; agentIndex < agents.size(); agentIndex++) {
                RunConfig.Sources sources = agents.get(agentIndex).sources();
                Set<String> named = new TreeSet<>();
                Optional.ofNullable(sources.agent().mock()).ifPresent(named::add);
                Optional.ofNullable(sources.policy().file()).ifPresent(named::add);
                for (String file : named) {
                  if (!PolicyOptions.SHIPPED.contains(file)) {
                    archive.add(copyOf(file, agentIndex), FileData.read(Path.of(file)));
                  }
                }
              }
            });
    return store.send(
        ClusterMessages.write(new ClusterJob(UUID.randomUUID().toString(), sandbox, agents, files))
            .getBytes(UTF_8));
  }

  private static void packTasks(Plan plan, ChunkedArchive archive) throws IOException {
    Map<String, Task> tasks = new TreeMap<>();
    for (Plan.Trial trial : plan.trials()) {
      if (trial.subject() instanceof TrialSubject.OfTask subject) {
        tasks.put(trial.id(), subject.task());
      }
    }
    Set<Path> languages = new HashSet<>();
    for (Task task : tasks.values()) {
      plan.context().processes().checkCancelled();
      Path language = requireNonNull(task.folder().getParent());
      String at = TASKS + "/" + FileOps.name(language) + "/";
      if (languages.add(language) && Files.exists(language.resolve("toolchain.toml"))) {
        // The toolchain's file, and what it warms its cache with.
        for (Path child : FileOps.children(language)) {
          if (!Files.exists(child.resolve("task.toml"))) {
            archive.add(at + FileOps.name(child), child.toRealPath());
          }
        }
      }
      for (Map.Entry<String, FileData> file : TaskContent.sources(task).files().entrySet()) {
        archive.add(at + FileOps.name(task.folder()) + "/" + file.getKey(), file.getValue());
      }
    }
  }

  static ClusterJob fetch(String hash, ClusterStore store) {
    return ClusterMessages.read(new String(store.fetch(hash), UTF_8), ClusterJob.class);
  }

  /** Puts its files in a folder. A path on the coordinator's machine is never opened. */
  List<WorkerTrialRunner.AgentSpec> unpack(ClusterStore store, Path folder) throws IOException {
    ChunkedArchive.unpackWithLinks(store, files, folder);
    List<WorkerTrialRunner.AgentSpec> unpacked = new ArrayList<>();
    for (RunConfig config : agents) {
      RunOptions options = RunOptions.of(config);
      String mock = options.agent().mock();
      String policy = options.policy().file();
      if (mock != null) {
        mock = folder.resolve(copyOf(mock, unpacked.size())).toString();
      }
      if (policy != null && !PolicyOptions.SHIPPED.contains(policy)) {
        policy = folder.resolve(copyOf(policy, unpacked.size())).toString();
      }
      PolicyOptions copied = new PolicyOptions(policy, options.policy().role());
      RunOptions local = options.withAgent(config.agent(), options.agent().withMock(mock), copied);
      unpacked.add(new WorkerTrialRunner.AgentSpec(config, local));
    }
    return unpacked;
  }

  /** Keeps the file's name, because the extension decides how it is parsed. */
  private static String copyOf(String file, int agentIndex) {
    return "agent-%d/%s-%s".formatted(agentIndex, Blake3.key(file), FileOps.name(Path.of(file)));
  }
}
