package dev.sanityeval.environment.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The counter is a file of the test's, since really exhausting the machine would harm it. */
class HostMemoryTest {
  @Test
  void aKillIsOthersDoingOnlyIfItIsNewAndTheSandboxWasSmall(@TempDir Path temp) throws IOException {
    HostMemory memory =
        new HostMemory(Files.write(temp.resolve("vmstat"), List.of("pgfault 9", "oom_kill 3")));
    assertThat(memory.ranOutThroughOthers(2, 1 << 20)).isTrue();
    assertThat(memory.ranOutThroughOthers(3, 1 << 20)).isFalse();
    assertThat(memory.ranOutThroughOthers(2, 1L << 50)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "4:memory:/job, memory/job/memory.oom_control, 1",
    "0::/job, job/memory.events, 1",
    "0::/, elsewhere, 9"
  })
  void killsInOtherCgroupsDoNotCount(String group, String file, long kills, @TempDir Path root)
      throws IOException {
    FileData.of("1:cpu:/\n" + group + "\n").writeTo(root.resolve("proc/self/cgroup"));
    FileData.of("pgfault 0\noom_kill 9\n").writeTo(root.resolve("proc/vmstat"));
    FileData.of("oom 0\noom_kill 1\n").writeTo(root.resolve("sys/fs/cgroup/" + file));

    assertThat(HostMemory.below(root).kills()).isEqualTo(kills);
  }
}
