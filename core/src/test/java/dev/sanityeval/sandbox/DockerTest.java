package dev.sanityeval.sandbox;

import dev.sanityeval.config.SandboxKind;

class DockerTest extends ContainerContract {
  @Override
  SandboxKind kind() {
    return SandboxKind.DOCKER;
  }
}
