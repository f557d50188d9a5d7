package dev.sanityeval.grading.cases.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.cases.CaseEvidence;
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

/**
 * Runs the commands of a case's assertions, each in a new tree and a fresh sandbox with no network.
 */
public record AssertionCommandRunner(GradingServices services, InstalledToolchain installed)
    implements CaseEvidence.Commands {
  private static final long MAX_OUTPUT_BYTES = 64L << 20;

  @Override
  public CaseEvidence.CommandResult run(
      String command, FileTree files, List<String> folders, Optional<Duration> timeout)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    services.cores().acquireUninterruptibly();
    try (TempFolders.Folder folder = services.host().scratch().folder("grading")) {
      files.writeTo(folder.path());
      for (String empty : folders) {
        Files.createDirectories(folder.path().resolve(empty));
      }
      try (OutputStream log = CappedLog.excerpt(printed);
          Sandbox sandbox =
              services
                  .backend()
                  .open(
                      SandboxSpec.sealed(folder.path(), installed.mounts(), services.limits())
                          .with(services.writable()))) {
        exit =
            sandbox.run(
                installed
                    .invocation(
                        sandbox,
                        List.of("/bin/sh", "-c", command),
                        timeout.orElse(services.settings().testTimeout()))
                    .withOutputLimit(MAX_OUTPUT_BYTES),
                log);
      }
    } finally {
      services.cores().release();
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
