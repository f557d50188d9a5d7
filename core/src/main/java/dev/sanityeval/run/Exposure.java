package dev.sanityeval.run;

import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Settings;
import dev.sanityeval.config.SettingsLoader;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Shares;
import dev.sanityeval.storage.Trees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds where a writable shared folder lets an agent change what it is held to. A mask covers a
 * file, but not a link that leads to it, and not the place of one that is not there yet.
 */
final class Exposure {
  private final Environment environment;
  private final List<Path> writable;

  Exposure(Environment environment, Shares shares) {
    this.environment = environment;
    writable =
        shares.shared().stream().filter(Mount.Bind::writable).map(Mount.Bind::source).toList();
  }

  void check(Settings settings, List<Ruleset> rulesets, Notices notices, Problems problems) {
    rulesets.stream()
        .flatMap(ruleset -> ruleset.files().stream())
        .flatMap(file -> weakPoint(file).stream())
        .distinct()
        .forEach(link ->
            problems.add(
                environment.show(link),
                "is a link in a folder of sandbox.shared_readwrite_dirs, so the agent could swap the file behind it. Use the real path."));
    Stream.concat(SettingsLoader.usualFiles(environment).stream(), settings.files().stream())
        .distinct()
        .filter(file -> weakPoint(file).isPresent())
        .forEach(file ->
            notices.warn(
                "sandbox.shared_readwrite_dirs: the agent could write its own %s, and a later run would obey it. Put a plain file there, even an empty one"
                    .formatted(environment.show(file))));
    rulesets.stream()
        .flatMap(ruleset -> ruleset.permissions().hooks().folders().stream())
        .distinct()
        .filter(this::isWritable)
        .forEach(folder ->
            notices.warn(
                "sandbox.shared_readwrite_dirs: a hook works from %s, where the agent may write. Whatever the hook loads from there runs outside the sandbox"
                    .formatted(environment.show(folder))));
  }

  /** The last name on the way to a file that is a link or is missing, where the agent may write. */
  private Optional<Path> weakPoint(Path file) {
    Path folder = file.getParent();
    if (folder == null) {
      return Optional.empty();
    }
    return isWritable(folder) && (Files.isSymbolicLink(file) || !Files.exists(file))
        ? Optional.of(file)
        : weakPoint(folder);
  }

  private boolean isWritable(Path folder) {
    return writable.stream().anyMatch(Trees.real(folder)::startsWith);
  }
}
