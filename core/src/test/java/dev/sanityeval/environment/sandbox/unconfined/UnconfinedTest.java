package dev.sanityeval.environment.sandbox.unconfined;

import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxContract;

class UnconfinedTest extends SandboxContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) {
    return backends.unconfined();
  }
}
