package dev.sanityeval.grading.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Runs the commands of a case's assertions, each in a new tree and a fresh sandbox with no network.
 *
 * @param writable the user's private folders
 */
public record AssertionCommandRunner(
    PreparedTask prepared,
    SandboxBackend backend,
    TempFolders scratch,
    ResourceLimits limits,
    List<Mount> writable,
    Semaphore cores)
    implements CaseEvidence.Commands {
  private static final long MAX_OUTPUT_BYTES = 64L << 20;

  @Override
  public CaseEvidence.CommandResult run(
      String command, FileTree files, List<String> folders, Optional<Duration> timeout)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    cores.acquireUninterruptibly();
    try (TempFolders.Folder folder = scratch.folder("grading")) {
      files.writeTo(folder.path());
      for (String empty : folders) {
        Files.createDirectories(folder.path().resolve(empty));
      }
      try (OutputStream log = CappedLog.excerpt(printed);
          Sandbox sandbox =
              backend.open(
                  SandboxSpec.sealed(folder.path(), prepared.installed().mounts(), limits)
                      .with(writable))) {
        exit =
            sandbox.run(
                prepared
                    .installed()
                    .invocation(
                        sandbox,
                        List.of("/bin/sh", "-c", command),
                        timeout.orElse(prepared.timeout()))
                    .withOutputLimit(MAX_OUTPUT_BYTES),
                log);
      }
    } finally {
      cores.release();
    }
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY
        || exit.reason() == ExitStatus.Reason.NOT_STARTED) {
      throw new EnvironmentException(
          exit.reason() == ExitStatus.Reason.NOT_STARTED
              ? FailureKind.NOT_STARTED
              : FailureKind.HOST_OUT_OF_MEMORY,
          "The command of an assertion " + exit.describe() + ".");
    }
    return new CaseEvidence.CommandResult(
        exit.succeeded(),
        exit.reason() == ExitStatus.Reason.EXITED,
        exit.describe(),
        printed.toString(UTF_8));
  }
}
