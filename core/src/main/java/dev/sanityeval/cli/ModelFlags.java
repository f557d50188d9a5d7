package dev.sanityeval.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose an agent's model. */
final class ModelFlags {
  @Option(
      names = "--model",
      paramLabel = "M[,N]",
      description =
          "One for all agents, or one each. PROVIDER/MODEL for an agent that has several providers.")
  @Nullable String model;

  @Option(
      names = "--reasoning",
      paramLabel = "R[,S]",
      description = "One level for all agents, or one each.")
  @Nullable String reasoning;

  @Option(
      names = "--provider",
      paramLabel = "NAME",
      description = "Use this instead of the agent's own provider.")
  @Nullable String provider;
}
