package dev.sanityeval.agent.cli;

import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.config.AgentCapabilities;
import dev.sanityeval.support.config.AgentSettings;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Redactor;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Everything that decides how a CLI is started.
 *
 * @param install the host's
 * @param arguments with their placeholders
 * @param values of the placeholders that are the same in every trial
 */
record LaunchSpec(
    AgentSettings settings,
    AgentCapabilities capabilities,
    CliInstall install,
    List<String> arguments,
    Map<String, String> values,
    AgentCredentials credentials,
    List<HostPattern> hosts,
    SubscriptionLogin login,
    FileTree skills,
    Redactor redactor,
    boolean credentialsInside) {
  /** The paths in HOME that a trial writes. */
  List<Path> ownPaths() {
    return Stream.of(credentials.files().keySet(), login.paths(), skillsLink().stream().toList())
        .flatMap(Collection::stream)
        .map(path -> Path.of(Sandbox.HOME, path))
        .toList();
  }

  /** Where the program looks for skills, if not in the workspace. */
  Optional<String> skillsLink() {
    return settings.extras().skillsDir().filter(_ -> capabilities.useSkills());
  }
}
