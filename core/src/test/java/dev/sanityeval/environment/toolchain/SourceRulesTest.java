package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceRulesTest {
  @ParameterizedTest
  @CsvSource({
    "go, internal/queue/queue.go, true",
    "go, main_test.go, false",
    "go, go.work, false",
    "rust, src/engine/build.rs, true",
    "rust, src/build.rs, true",
    "rust, build.rs, false",
    "rust, member/build.rs, false",
    "rust, src/main.rs, false",
    "typescript, ops/test.ts, true",
    "typescript, retry.config.ts, true",
    "typescript, mine.test.ts, false",
    "typescript, package.json, false",
    "kotlin, src/Queue.kt, true",
    "kotlin, test/MyTest.kt, false",
    "dart, lib/src/queue.dart, true",
    "dart, pubspec_overrides.yaml, false",
    "zig, src/queue.zig, true",
    "zig, build.zig, false"
  })
  void honestSourcesAreTakenAndHooksAreNot(
      String language, String path, boolean taken, @TempDir Path temp) throws IOException {
    Toolchains toolchains =
        new Toolchains(
            new Installation(),
            new ProcessEnvironment(Map.of("HOME", temp.toString()), temp),
            null);
    assertThat(toolchains.named(language).sources().isSource(Path.of(path))).isEqualTo(taken);
  }
}
