package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxContract;
import java.io.IOException;
import java.nio.file.Path;

/** As on Ubuntu 24.04, whose bubblewrap is 0.9 and whose AppArmor admits no other. */
class BubblewrapWithoutOverlaysTest extends SandboxContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) throws IOException {
    Path real = host.environment().findProgram("bwrap").orElse(null);
    if (real == null) {
      real = host.installHelper("bubblewrap").resolve("bin/bwrap");
    }
    return new BubblewrapBackend(
        real,
        false,
        host,
        HiddenPaths.around(hidden),
        new SystemMounts(host.scratch().fresh("system")));
  }
}
