package dev.sanityeval.sandbox;

class UnconfinedTest extends SandboxContract {
  @Override
  Backend backend(Backends backends) {
    return backends.unconfined();
  }
}
