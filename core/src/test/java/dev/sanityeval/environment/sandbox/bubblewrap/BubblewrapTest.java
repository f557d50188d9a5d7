package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.ConfinedContract;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import java.io.IOException;

public class BubblewrapTest extends ConfinedContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) throws IOException {
    return backends.bubblewrap();
  }
}
