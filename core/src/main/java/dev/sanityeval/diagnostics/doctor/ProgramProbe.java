package dev.sanityeval.diagnostics.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.Ticker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs one of the user's programs, which may hang or print without end. */
record ProgramProbe(Processes processes, Duration timeout) {
  private static final int MAX_BYTES = 8 << 20;
  private static final int TIMED_OUT = -1;

  /** What a program printed, and how it ended. */
  record Output(int code, String out, String err) {
    boolean succeeded() {
      return code == 0;
    }

    boolean timedOut() {
      return code == TIMED_OUT;
    }

    /** The first lines of output, for use in a message. */
    String excerpt() {
      return ProgramProbe.excerpt((err + "\n" + out).lines().toList());
    }
  }

  /** Keeps long lines mostly intact, so that a secret is still whole when it is redacted. */
  static String excerpt(List<String> lines) {
    return lines.stream()
        .map(line -> Wording.oneLine(line.replaceAll("\u001B\\[[0-9;?]*[A-Za-z]", "")))
        .filter(line -> !line.isEmpty())
        .distinct()
        .limit(3)
        .map(line ->
            line.length() > 400
                ? line.substring(0, Math.max(0, line.lastIndexOf(' ', 400))) + " ..."
                : line)
        .collect(joining(" | "));
  }

  Output run(List<String> command, ProcessEnvironment environment, String input)
      throws IOException {
    Process process = processes.start(command, environment.variables(), environment.workingDir());
    Future<String> out = Pipes.text(process.getInputStream(), MAX_BYTES);
    Future<String> err = Pipes.text(process.getErrorStream(), MAX_BYTES);
    OutputStream stdin = process.getOutputStream();
    Pipes.copyAndClose(new ByteArrayInputStream(input.getBytes(UTF_8)), stdin, stdin);
    try {
      boolean ended = Ticker.SYSTEM.await(timeout, process::waitFor);
      Processes.kill(process);
      processes.checkCancelled();
      return new Output(ended ? process.exitValue() : TIMED_OUT, text(out), text(err));
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
    }
  }

  /** Describes a timeout, as a phrase that follows the program's name. */
  String timeoutText() {
    return "did not end in " + timeout.toSeconds() + " s";
  }

  /** Returns nothing if a process that was left in the background keeps the pipe open. */
  private String text(Future<String> stream) throws InterruptedException {
    try {
      return stream.get(timeout.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException _) {
      return "";
    }
  }
}
