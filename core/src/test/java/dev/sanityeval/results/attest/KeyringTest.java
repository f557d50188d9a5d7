package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.io.TempDir;

class KeyringTest {
  private static final int RUNS = 8;

  private record Heard(List<String> lines) implements Notices {
    @Override
    public void info(String message) {
      lines.add(message);
    }

    @Override
    public void warn(String message) {
      lines.add(message);
    }

    @Override
    public void detail(String message) {}
  }

  @RepeatedTest(10)
  void runsThatStartAtOnceShareOneKey(@TempDir Path home) throws Exception {
    ProcessEnvironment environment = new ProcessEnvironment(Map.of("HOME", home.toString()), home);
    Heard heard = new Heard(new CopyOnWriteArrayList<>());
    CyclicBarrier start = new CyclicBarrier(RUNS);
    Callable<KeyFingerprint> run =
        () -> {
          Keyring keyring = new Keyring(environment, heard, new Problems());
          start.await();
          return keyring.key().orElseThrow().fingerprint();
        };
    Set<KeyFingerprint> used = new HashSet<>();
    try (ExecutorService threads = Executors.newFixedThreadPool(RUNS)) {
      for (Future<KeyFingerprint> finished : threads.invokeAll(Collections.nCopies(RUNS, run))) {
        used.add(finished.get());
      }
    }
    assertThat(used).hasSize(1);
    assertThat(heard.lines())
        .singleElement()
        .asString()
        .contains(used.iterator().next().toString());
    assertThat(FileOps.filesBelow(home)).containsOnlyKeys(".config/sanity/signing/key.pem");
  }
}
