package dev.sanityeval.environment.sandbox;

class UnconfinedTest extends SandboxContract {
  @Override
  SandboxBackend backend(SandboxBackends backends) {
    return backends.unconfined();
  }
}
