package dev.sanityeval.environment.sandbox;

import java.io.IOException;

public class BubblewrapTest extends ConfinedContract {
  @Override
  SandboxBackend backend(SandboxBackends backends) throws IOException {
    return backends.bubblewrap();
  }
}
