package dev.sanityeval.eval.plan;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.PolicyOptions;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.SpendingCaps;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A plan in TOML: {@code [defaults]}, and one {@code [[runs]]} for each agent. */
public final class BatchFile {
  private BatchFile() {}

  /**
   * @param flags what the command line says, which wins
   * @throws InputException if the file is not TOML, or names no run
   */
  public static List<RunRequest> read(
      Path file,
      ProcessEnvironment environment,
      RunOptions flags,
      @Nullable Integer repeatFlag,
      Problems problems) {
    String name = environment.show(file);
    TomlSection root = TomlSection.root(List.of(TomlFile.read(file, name)), problems);
    TomlSection defaults = root.table("defaults");
    List<String> languages =
        Stream.concat(defaults.commaList("lang").stream(), defaults.commaList("language").stream())
            .toList();
    Optional<Path> mock =
        text(defaults, "mock").map(environment.in(requireNonNull(file.getParent()))::path);
    ProcessEnvironment beside = environment.in(requireNonNull(file.getParent()));
    List<RunRequest> requests = new ArrayList<>();
    for (TomlSection run : root.tables("runs")) {
      RunOptions options =
          new RunOptions(
              run.requiredText("agent"),
              text(run, "model").orElse(null),
              text(run, "reasoning").orElse(null),
              text(defaults, "tier").orElse("all"),
              languages,
              defaults.commaList("difficulty"),
              defaults.commaList("tasks"),
              first(flags.parallel(), number(defaults, "parallel")),
              first(flags.timeoutSeconds(), number(run, "timeout"), number(defaults, "timeout")),
              defaults.flag("keep_workspaces").orElse(false) || flags.keepWorkspaces(),
              defaults.flag("legacy").orElse(false) || flags.legacy(),
              defaults.flag("no_sandbox").orElse(false) || flags.noSandbox(),
              flags.mock() != null ? flags.mock() : mock.orElse(null),
              text(run, "provider").orElse(null),
              AgentCapabilities.readBatch(run, defaults).and(flags.capabilities()),
              flags.policy().over(policy(run, beside)).over(policy(defaults, beside)),
              first(
                  flags.maxAttempts(),
                  number(run, "max_attempts"),
                  number(defaults, "max_attempts")),
              flags.runCaps().over(SpendingCaps.read(defaults, "max_")),
              flags
                  .trialCaps()
                  .over(SpendingCaps.read(run, "max_trial_"))
                  .over(SpendingCaps.read(defaults, "max_trial_")),
              null);
      requests.add(
          new RunRequest(
              options,
              first(repeatFlag, number(run, "repeat"), number(defaults, "repeat")),
              run.where("agent")));
    }
    if (requests.isEmpty()) {
      throw new InputException(
          name + ": names no run. Add [[runs]] with agent = \"NAME\" for each agent.");
    }
    root.rejectUnknownKeys();
    return requests;
  }

  // In SanityHarness's files, an empty text or a zero means that a key is not set.
  private static Optional<String> text(TomlSection table, String key) {
    return table.text(key).map(String::strip).filter(text -> !text.isEmpty());
  }

  private static @Nullable Integer number(TomlSection table, String key) {
    return table.integer(key, 0, Integer.MAX_VALUE).filter(number -> number > 0).orElse(null);
  }

  private static @Nullable Integer first(@Nullable Integer... choices) {
    for (Integer choice : choices) {
      if (choice != null) {
        return choice;
      }
    }
    return null;
  }

  private static PolicyOptions policy(TomlSection table, ProcessEnvironment beside) {
    return PolicyOptions.of(
        text(table, "policy").orElse(null), text(table, "role").orElse(null), beside);
  }
}
