package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.support.config.SandboxKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }

  @Test
  @Tag("longest")
  void aGoTaskGetsTheSamePerTestResultsAsUnderBubblewrap() throws Exception {
    compareAGoTaskWithBubblewrap();
  }

  @Test
  @Tag("longest")
  void theHostsClaudeCodeSolvesAGoTask() throws Exception {
    solveAGoTaskWithTheHostsClaudeCode();
  }
}
