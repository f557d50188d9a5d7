package dev.sanityeval.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PreflightRoomTest {
  @Test
  void aFileSystemWithNoSizeIsNotFull() {
    Path sizeless = Path.of("/proc/not/made/yet");

    assertThat(Preflight.freeBytes(sizeless)).isZero();
    assertThat(Preflight.tellsRoom(sizeless)).isFalse();
    assertThat(Preflight.room(sizeless, "TMPDIR")).isEmpty();
  }
}
