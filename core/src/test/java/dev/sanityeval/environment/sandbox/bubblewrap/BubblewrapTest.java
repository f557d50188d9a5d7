package dev.sanityeval.environment.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.ConfinedContract;
import dev.sanityeval.environment.sandbox.MemoryPipe;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.Streams;
import java.io.IOException;
import org.junit.jupiter.api.Test;

public class BubblewrapTest extends ConfinedContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) throws IOException {
    return backends.bubblewrap();
  }

  @Test
  void separateStreamsAreMountedOnlyIfTheSpecAsksForThem() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(output(sandbox, "ls /run/sanity")).isEqualTo("sh\n");
      Streams streams = new Streams(null, new MemoryPipe(), new MemoryPipe());
      assertThatIllegalArgumentException().isThrownBy(() -> sandbox.run(sh("true"), streams));
    }
  }
}
