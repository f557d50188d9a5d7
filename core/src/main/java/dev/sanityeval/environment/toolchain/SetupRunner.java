package dev.sanityeval.environment.toolchain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.CappedLog;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Ticker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Runs the commands that prepare a toolchain or a task, whose failure is never the agent's. */
record SetupRunner(HostServices host, SandboxBackend backend, ResourceLimits limits) {
  static final Duration TIMEOUT = Duration.ofMinutes(30);

  /** Runs a command with no network, in a temporary workspace that holds these files. */
  String runOffline(
      FileTree files,
      List<Mount> mounts,
      Function<Sandbox, Invocation> command,
      FailureKind kind,
      String what)
      throws IOException {
    try (TempFolders.Folder workspace = host.scratch().folder("setup")) {
      files.writeTo(workspace.path());
      return run(SandboxSpec.sealed(workspace.path(), mounts, limits), command, kind, what);
    }
  }

  /**
   * @param what the subject of a sentence about the command
   * @return what the command printed
   * @throws EnvironmentException unless it succeeds
   */
  String run(SandboxSpec spec, Function<Sandbox, Invocation> command, FailureKind kind, String what)
      throws IOException {
    Duration pausedBefore = Ticker.SYSTEM.paused();
    try {
      return runOnce(spec, command, kind, what);
    } catch (EnvironmentException e) {
      if (Ticker.SYSTEM.paused().equals(pausedBefore)) {
        throw e;
      }
      // A pause breaks downloads, and the command's own timers see it.
      host.notices().info(what + " failed while the machine was paused. Running it again");
      return runOnce(spec, command, kind, what);
    }
  }

  private String runOnce(
      SandboxSpec spec, Function<Sandbox, Invocation> command, FailureKind kind, String what)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    try (Sandbox sandbox = backend.open(spec);
        CappedLog log = CappedLog.excerpt(printed)) {
      exit = sandbox.run(command.apply(sandbox), log);
    }
    String output = Secrets.withoutLogins(printed.toString(UTF_8));
    if (!exit.succeeded()) {
      Detail detail = new Detail(exit.describe(), exit.reason() == ExitStatus.Reason.TIME_LIMIT);
      throw new EnvironmentException(kind, what + " " + detail.text() + ".", output, detail);
    }
    return output;
  }
}
