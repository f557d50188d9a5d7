package dev.sanityeval.eval.trial;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PreflightDiskSpaceTest {
  @Test
  void aFileSystemWithNoSizeIsNotFull() {
    Path sizeless = Path.of("/proc/not/made/yet");

    assertThat(PreflightChecks.freeBytes(sizeless)).isZero();
    assertThat(PreflightChecks.reportsFreeSpace(sizeless)).isFalse();
    assertThat(PreflightChecks.diskSpaceFault(sizeless, "TMPDIR")).isEmpty();
  }
}
