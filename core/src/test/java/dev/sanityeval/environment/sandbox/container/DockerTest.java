package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.support.config.SandboxKind;

class DockerTest extends ContainerContract {
  @Override
  SandboxKind kind() {
    return SandboxKind.DOCKER;
  }
}
