package dev.sanityeval.environment.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class MachineCapacityTest extends ProjectTest {
  @Test
  void onlyALimitAboveWhatTheMachineHasGivesAWarning() throws IOException {
    project.write("sanity.toml", "sandbox = { cpus = 6400, memory = '900t' }");
    assertThat(project.eval("reference", "").exits(0).err())
        .containsOnlyOnce("warning: sandbox.cpus is 6400, but this machine has")
        .containsOnlyOnce("warning: sandbox.memory is 943718400 MiB, but this machine has");

    project.write("sanity.toml", "sandbox = { cpus = 1, memory = '256m' }");
    assertThat(project.sanity("toolchain install shell").exits(0).err()).doesNotContain("warning");
  }
}
