package dev.sanityeval.grade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.cases.Evidence;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.trace.CappedLog;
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
record CaseCommands(
    Exam exam,
    Backend backend,
    Scratch scratch,
    Limits limits,
    List<Mount> writable,
    Semaphore cores)
    implements Evidence.Commands {
  private static final long MOST_OUTPUT_BYTES = 64L << 20;

  @Override
  public Evidence.Ran run(
      String command, FileTree files, List<String> folders, Optional<Duration> timeout)
      throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Exit exit;
    cores.acquireUninterruptibly();
    try (Scratch.Folder folder = scratch.folder("grading")) {
      files.writeTo(folder.path());
      for (String empty : folders) {
        Files.createDirectories(folder.path().resolve(empty));
      }
      try (OutputStream log = CappedLog.excerpt(printed);
          Sandbox sandbox =
              backend.open(
                  SandboxSpec.sealed(folder.path(), exam.kit().mounts(), limits).with(writable))) {
        exit =
            sandbox.run(
                exam.kit()
                    .invocation(
                        sandbox, List.of("/bin/sh", "-c", command), timeout.orElse(exam.timeout()))
                    .withOutputLimit(MOST_OUTPUT_BYTES),
                log);
      }
    } finally {
      cores.release();
    }
    if (exit.ending() == Exit.Ending.HOST_OUT_OF_MEMORY
        || exit.ending() == Exit.Ending.NOT_STARTED) {
      throw new EnvironmentException(
          Wording.nameOf(exit.ending()), "The command of an assertion " + exit.describe() + ".");
    }
    return new Evidence.Ran(
        exit.succeeded(),
        exit.ending() == Exit.Ending.EXITED,
        exit.describe(),
        printed.toString(UTF_8));
  }
}
