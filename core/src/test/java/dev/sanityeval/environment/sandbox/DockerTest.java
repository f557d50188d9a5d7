package dev.sanityeval.environment.sandbox;

import dev.sanityeval.support.config.SandboxKind;

class DockerTest extends ContainerContract {
  @Override
  SandboxKind kind() {
    return SandboxKind.DOCKER;
  }
}
