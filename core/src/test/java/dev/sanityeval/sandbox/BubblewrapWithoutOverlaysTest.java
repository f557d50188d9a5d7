package dev.sanityeval.sandbox;

import java.io.IOException;
import java.nio.file.Path;

/** As on Ubuntu 24.04, whose bubblewrap is 0.9 and whose AppArmor admits no other. */
class BubblewrapWithoutOverlaysTest extends SandboxContract {
  @Override
  Backend backend(Backends backends) throws IOException {
    Path real = host.environment().findProgram("bwrap").orElse(null);
    if (real == null) {
      real = host.installHelper("bubblewrap").resolve("bin/bwrap");
    }
    return new Bubblewrap(
        new Bubblewrap.Program(real, false),
        host,
        Wall.around(hidden),
        new SystemView(host.scratch().fresh("system")));
  }
}
