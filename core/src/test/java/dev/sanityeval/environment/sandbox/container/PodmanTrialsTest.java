package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.support.config.SandboxKind;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }
}
