package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.support.config.SandboxKind;

class PodmanTest extends ContainerContract {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }
}
