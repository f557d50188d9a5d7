package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.support.config.SandboxKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }

  // These two build the Go image, which CI has time for on one engine only.
  @Test
  @Tag("longest")
  @Override
  void aGoTaskGetsTheSamePerTestResultsAsUnderBubblewrap() throws Exception {
    super.aGoTaskGetsTheSamePerTestResultsAsUnderBubblewrap();
  }

  @Test
  @Tag("longest")
  @Override
  void theHostsClaudeCodeSolvesAGoTask() throws Exception {
    super.theHostsClaudeCodeSolvesAGoTask();
  }
}
