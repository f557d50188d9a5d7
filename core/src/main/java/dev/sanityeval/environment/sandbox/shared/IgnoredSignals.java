package dev.sanityeval.environment.sandbox.shared;

import dev.sanityeval.support.linux.ProcessFiles;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Keeps the signals that sanity ignores from being ignored in a sandbox. {@code nohup} ignores
 * SIGHUP, and a script's {@code &} ignores SIGINT. Every descendant inherits that, no shell can
 * undo it, and a test that sends such a signal would fail a right solution.
 */
final class IgnoredSignals {
  private static final String RESET = "/usr/bin/env --default-signal";

  /** The last 31 bits of the mask. The C library keeps the next two for itself. */
  private static final Pattern NONE = Pattern.compile("\nSigIgn:\\s+\\p{XDigit}*[08]0{7}\n");

  /**
   * A shell command that sets {@code $reset} to the words to put before a command. They cost an
   * exec, so it stays empty unless they are needed.
   */
  static final String DEFINE_RESET =
      NONE.matcher(ProcessFiles.read(Path.of("/proc/self"), "status")).find()
          ? "reset="
          : "reset=; %s /bin/sh -c : 2>/dev/null && reset='%s'".formatted(RESET, RESET);

  private IgnoredSignals() {}
}
