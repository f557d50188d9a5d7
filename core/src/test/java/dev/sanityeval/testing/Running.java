package dev.sanityeval.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/** A process that a test started, with its output in files. */
public record Running(Process process, Path out, Path err) implements AutoCloseable {
  public Outcome await() throws IOException, InterruptedException {
    try {
      return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
    } finally {
      close();
    }
  }

  public void signal(String name) throws IOException, InterruptedException {
    String kill = "kill -s " + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
  }

  /** Waits for something that the process will bring about, and fails if it ends first. */
  public void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (process.waitFor(Duration.ofMillis(20))) {
        assertThat(condition.call()).as("ended early: %s", await()).isTrue();
      }
    }
  }

  @Override
  public void close() {
    Processes.kill(process);
  }
}
