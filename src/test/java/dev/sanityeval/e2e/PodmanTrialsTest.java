package dev.sanityeval.e2e;

import dev.sanityeval.config.SandboxKind;
import org.junit.jupiter.api.Test;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }

  @Test
  void manyTrialsLeaveNothing() throws Exception {
    manyTrials(Integer.getInteger("sanity.test.trials", 30));
  }
}
