package dev.sanityeval.eval.trial;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PreflightDiskSpaceTest {
  @Test
  void aFileSystemWithNoSizeIsNotFull() {
    Path sizeless = Path.of("/proc/not/made/yet");

    assertThat(PreflightChecks.freeBytes(sizeless)).isZero();
    assertThat(PreflightChecks.tellsRoom(sizeless)).isFalse();
    assertThat(PreflightChecks.room(sizeless, "TMPDIR")).isEmpty();
  }
}
