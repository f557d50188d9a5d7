package dev.sanityeval.sandbox;

import dev.sanityeval.config.SandboxKind;

class PodmanTest extends ContainerContract {
  @Override
  SandboxKind kind() {
    return SandboxKind.PODMAN;
  }
}
