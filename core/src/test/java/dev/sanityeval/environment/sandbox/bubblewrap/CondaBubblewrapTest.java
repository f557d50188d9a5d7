package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.ConfinedContract;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** A machine with neither bubblewrap nor socat, which gets both from conda-forge. */
@Tag("slow")
@Timeout(900)
class CondaBubblewrapTest extends ConfinedContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) throws IOException {
    Path bin = project.dir.resolve("bin");
    if (!Files.exists(bin)) {
      Files.createDirectory(bin);
      for (String name : List.of("micromamba", "taskset")) {
        Files.createSymbolicLink(
            bin.resolve(name), host.environment().findProgram(name).orElseThrow());
      }
      project.env.put("PATH", bin.toString());
    }
    return backends.bubblewrap();
  }
}
