package dev.sanityeval.cli;

import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.errors.Problems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The choice of isolation, for commands that run a task's code. */
final class SandboxFlags {
  // Cli reads it into the CommandContext, as it does --config.
  @Option(
      names = "--sandbox",
      paramLabel = "NAME",
      description = "bwrap, docker or podman. Default: sandbox.backend, else the first that works.")
  @Nullable String backend;

  @Option(names = "--no-sandbox", description = "Run with no isolation. The results say so.")
  boolean none;

  void check(Problems problems) {
    if (backend != null && none) {
      problems.add("--sandbox and --no-sandbox contradict each other. Give one.");
    } else if (backend != null && SandboxKind.named(backend).isEmpty()) {
      problems.add(
          "--sandbox",
          "this release has no back end \"" + backend + "\". Use bwrap, docker or podman.");
    }
  }
}
