package dev.sanityeval.agent.cli;

import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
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
public record LaunchSpec(
    AgentSettings settings,
    AgentCapabilities capabilities,
    CliInstall install,
    List<String> arguments,
    Map<String, String> values,
    AgentCredentials access,
    List<HostPattern> hosts,
    Optional<SubscriptionLogin> login,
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
    return settings.extras().skillsDir().filter(_ -> capabilities.useSkills());
  }
}
