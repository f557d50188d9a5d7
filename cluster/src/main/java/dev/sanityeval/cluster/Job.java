package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.policy.PolicyChoice;
import dev.sanityeval.policy.PolicyFile;
import dev.sanityeval.run.Plan;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.Station;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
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
 * @param nonce new with each coordinator, so that a resumed run meets no worker's stale state
 * @param entrants the first run of each agent
 * @param files the parcel of the tasks, the scripts and the policies
 */
record Job(String nonce, String sandbox, List<RunConfig> entrants, String files) {
  static final String TASKS = "tasks";

  /**
   * @return its hash
   */
  static String send(Plan plan, String sandbox, Store store) throws IOException {
    List<RunConfig> entrants =
        plan.runs().stream().map(Plan.Run::config).filter(config -> config.repeat() == 1).toList();
    String files =
        Parcel.send(
            store,
            parcel -> {
              packTasks(plan, parcel);
              for (int entrant = 0; entrant < entrants.size(); entrant++) {
                RunConfig.Sources sources = entrants.get(entrant).sources();
                Set<String> named = new TreeSet<>();
                Optional.ofNullable(sources.mock()).ifPresent(named::add);
                Optional.ofNullable(sources.policyFlag()).ifPresent(named::add);
                for (String file : named) {
                  if (!PolicyFile.SHIPPED.contains(file)) {
                    parcel.add(copyOf(file, entrant), FileData.read(Path.of(file)));
                  }
                }
              }
            });
    return store.send(
        Messages.write(new Job(UUID.randomUUID().toString(), sandbox, entrants, files))
            .getBytes(UTF_8));
  }

  private static void packTasks(Plan plan, Parcel parcel) throws IOException {
    Map<String, Task> tasks = new TreeMap<>();
    plan.trials().forEach(trial -> tasks.put(trial.id(), trial.task()));
    Set<Path> languages = new HashSet<>();
    for (Task task : tasks.values()) {
      plan.context().processes().checkCancelled();
      Path language = requireNonNull(task.folder().getParent());
      String at = TASKS + "/" + Trees.name(language) + "/";
      if (languages.add(language) && Files.exists(language.resolve("toolchain.toml"))) {
        // The toolchain's file, and what it warms its cache with.
        for (Path child : Trees.children(language)) {
          if (!Files.exists(child.resolve("task.toml"))) {
            parcel.add(at + Trees.name(child), child.toRealPath());
          }
        }
      }
      for (Map.Entry<String, FileData> file : TaskContent.sources(task).files().entrySet()) {
        parcel.add(at + Trees.name(task.folder()) + "/" + file.getKey(), file.getValue());
      }
    }
  }

  static Job fetch(String hash, Store store) {
    return Messages.read(new String(store.fetch(hash), UTF_8), Job.class);
  }

  /** Puts its files in a folder. A path on the coordinator's machine is never opened. */
  List<Station.Entrant> unpack(Store store, Path folder) throws IOException {
    Parcel.unpackWithLinks(store, files, folder);
    List<Station.Entrant> unpacked = new ArrayList<>();
    for (RunConfig config : entrants) {
      String mock = config.sources().mock();
      String policy = config.sources().policyFlag();
      int entrant = unpacked.size();
      unpacked.add(
          new Station.Entrant(
              config,
              mock == null ? null : folder.resolve(copyOf(mock, entrant)),
              new PolicyChoice(
                  policy == null || PolicyFile.SHIPPED.contains(policy)
                      ? policy
                      : folder.resolve(copyOf(policy, entrant)).toString(),
                  config.sources().roleFlag())));
    }
    return unpacked;
  }

  /** With its name, whose ending says how it is read. */
  private static String copyOf(String file, int entrant) {
    return "entrant-%d/%s-%s".formatted(entrant, Blake3.key(file), Trees.name(Path.of(file)));
  }
}
