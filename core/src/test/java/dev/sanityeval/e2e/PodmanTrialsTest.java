package dev.sanityeval.e2e;

import dev.sanityeval.config.SandboxKind;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }
}
