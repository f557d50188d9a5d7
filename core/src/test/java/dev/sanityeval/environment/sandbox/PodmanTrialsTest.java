package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.config.SandboxKind;

class PodmanTrialsTest extends ContainerTrials {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }
}
