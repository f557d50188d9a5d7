package dev.sanityeval.eval.plan;

import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.config.SettingsLoader;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds where a writable shared folder lets an agent change its own policy, hooks or settings. The
 * sandbox masks those files, but cannot mask a link to one, or a file that does not exist yet.
 */
record WritableShareCheck(ProcessEnvironment environment, SharedPaths shares) {
  void check(Settings settings, List<RunPolicy> policies, Notices notices, Problems problems) {
    policies.stream()
        .flatMap(policy -> policy.files().stream())
        .flatMap(file -> weakPoint(file).stream())
        .distinct()
        .forEach(link ->
            problems.add(
                environment.show(link),
                "is a link in a folder of sandbox.shared_readwrite_dirs, so the agent could swap the file behind it. Use the real path."));
    Stream.concat(SettingsLoader.defaultFiles(environment).stream(), settings.files().stream())
        .distinct()
        .filter(file -> weakPoint(file).isPresent())
        .forEach(file ->
            notices.warn(
                "sandbox.shared_readwrite_dirs: the agent could write its own %s, and a later run would obey it. Put a plain file there, even an empty one"
                    .formatted(environment.show(file))));
    policies.stream()
        .flatMap(policy -> policy.permissions().hooks().folders().stream())
        .distinct()
        .filter(this::isWritable)
        .forEach(folder ->
            notices.warn(
                "sandbox.shared_readwrite_dirs: a hook works from %s, where the agent may write. Whatever the hook loads from there runs outside the sandbox"
                    .formatted(environment.show(folder))));
  }

  /** The deepest part of the path that is a link or is missing, in a folder the agent can write. */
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
    return shares.shared().stream()
        .filter(Mount.Bind::writable)
        .map(Mount.Bind::source)
        .anyMatch(FileOps.real(folder)::startsWith);
  }
}
