package dev.sanityeval.agent;

import dev.sanityeval.config.AgentSettings;
import dev.sanityeval.config.Allowances;
import dev.sanityeval.config.HostPattern;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.trace.Redactor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that decides how a program is started.
 *
 * @param install the host's
 * @param arguments with their placeholders
 * @param values of the placeholders that are the same in every trial
 */
record Launch(
    AgentSettings settings,
    Allowances allowances,
    Install install,
    List<String> arguments,
    Map<String, String> values,
    Access access,
    List<HostPattern> hosts,
    Optional<Login> login,
    FileTree skills,
    Redactor redactor,
    boolean credentialsInside) {
  /** The paths in HOME that a trial writes. */
  List<Path> ownPaths() {
    return Stream.of(
            access.files().keySet().stream(),
            login.stream().flatMap(found -> found.paths().stream()),
            skillsLink().stream())
        .flatMap(paths -> paths)
        .map(path -> Path.of(Sandbox.HOME, path))
        .toList();
  }

  /** Where the program looks for skills, if not in the workspace. */
  Optional<String> skillsLink() {
    return settings.extras().skillsDir().filter(_ -> allowances.useSkills());
  }
}
