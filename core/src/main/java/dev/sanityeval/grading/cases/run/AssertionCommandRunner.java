package dev.sanityeval.grading.cases.run;

import static dev.sanityeval.grading.GradingServices.MAX_OUTPUT_BYTES;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.grading.Captured;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.PausedGradings;
import dev.sanityeval.grading.cases.CaseEvidence;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Runs the commands of a case's assertions, each in a new tree and a fresh sandbox with no network.
 */
record AssertionCommandRunner(GradingServices services, InstalledToolchain installed)
    implements CaseEvidence.Commands {
  @Override
  public Captured<ExitStatus> run(
      String command, FileTree files, List<String> folders, Optional<Duration> timeout)
      throws IOException {
    Duration limit = timeout.orElse(services.settings().testTimeout());
    // An assertion may expect any exit code, so no run stands that a pause fell into.
    return PausedGradings.SYSTEM.settle(
        limit,
        OutputStream.nullOutputStream(),
        _ -> false,
        () -> runOnce(command, files, folders, limit));
  }

  private Captured<ExitStatus> runOnce(
      String command, FileTree files, List<String> folders, Duration limit) throws IOException {
    Captured<ExitStatus> ran;
    services.cores().acquireUninterruptibly();
    try (TempFolders.Folder folder = services.host().scratch().folder("grading")) {
      files.writeTo(folder.path());
      for (String empty : folders) {
        Files.createDirectories(folder.path().resolve(empty));
      }
      SandboxSpec spec = SandboxSpec.sealed(folder.path(), installed.mounts(), services.limits());
      try (Sandbox sandbox = services.backend().open(spec.with(services.writable()))) {
        Invocation shell = installed.invocation(sandbox, List.of("/bin/sh", "-c", command), limit);
        ran = Captured.of(log -> sandbox.run(shell.withOutputLimit(MAX_OUTPUT_BYTES), log));
      }
    } finally {
      services.cores().release();
    }
    ExitStatus exit = ran.value();
    String error = "The command of an assertion " + exit.describe() + ".";
    if (exit.reason() == ExitStatus.Reason.NOT_STARTED) {
      throw new EnvironmentException(FailureKind.NOT_STARTED, error);
    }
    if (exit.reason() == ExitStatus.Reason.HOST_OUT_OF_MEMORY) {
      throw new EnvironmentException(FailureKind.HOST_OUT_OF_MEMORY, error);
    }
    return ran;
  }
}
