package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the process that may own a lock in a repository. When unsure, it assumes one. */
record LockHolders(List<Path> folders) {
  private static final Path PROC = Path.of("/proc");
  private static final Pattern GIT = Pattern.compile("git(-.*)?");

  /** Long-running git processes that take no lock. */
  private static final Pattern DAEMON =
      Pattern.compile("(git-)?(fsmonitor--daemon|credential-cache--daemon|cat-file)");

  /** Describes the process, for a message. */
  Optional<String> of(Path lock) {
    try (Stream<ProcessHandle> all = ProcessHandle.allProcesses()) {
      return all.filter(process -> isGitInRepository(process) || hasOpen(process, lock))
          .findFirst()
          .map(process -> "process %d (%s)".formatted(process.pid(), name(process)));
    }
  }

  /** git closes most locks while it still holds them, so an open file is not the only sign. */
  private boolean isGitInRepository(ProcessHandle process) {
    if (!GIT.matcher(name(process)).matches()) {
      return false;
    }
    List<String> words = List.of(process.info().arguments().orElse(new String[0]));
    if (Stream.concat(Stream.of(name(process)), words.stream().limit(1))
        .anyMatch(DAEMON.asMatchPredicate())) {
      return false;
    }
    try {
      Path folder = Files.readSymbolicLink(entry(process).resolve("cwd"));
      String arguments = "\0" + String.join("\0", words);
      return arguments.contains("\0--git-dir")
          || folders.stream()
              .anyMatch(own -> folder.startsWith(own) || arguments.contains(own.toString()));
    } catch (NoSuchFileException _) {
      // It has ended, unless this system has no /proc.
      return !Files.isDirectory(PROC);
    } catch (IOException _) {
      return true;
    }
  }

  /** Editors take git's locks through a library. */
  private static boolean hasOpen(ProcessHandle process, Path lock) {
    try {
      return FileOps.children(entry(process).resolve("fd")).stream()
          .anyMatch(descriptor -> pointsTo(descriptor, lock));
    } catch (IOException | UncheckedIOException _) {
      return false;
    }
  }

  private static boolean pointsTo(Path link, Path file) {
    try {
      return Files.readSymbolicLink(link).equals(file);
    } catch (IOException _) {
      return false;
    }
  }

  private static String name(ProcessHandle process) {
    try {
      return Files.readString(entry(process).resolve("comm")).strip();
    } catch (IOException _) {
      return process.info().command().map(command -> FileOps.name(Path.of(command))).orElse("");
    }
  }

  private static Path entry(ProcessHandle process) {
    return PROC.resolve(Long.toString(process.pid()));
  }
}
