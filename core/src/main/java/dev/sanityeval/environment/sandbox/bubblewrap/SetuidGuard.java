package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.linux.SetuidFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Keeps a sandbox that root started from leaving a setuid-root file in a writable shared folder.
 *
 * @param filter the file with the seccomp program
 * @param ownFolders need no guard: no other user can enter the scratch folder, and only trusted
 *     commands write to the cache
 */
record SetuidGuard(Path filter, HiddenPaths ownFolders) {
  static Optional<SetuidGuard> create(TempFolders scratch, HiddenPaths hidden) throws IOException {
    if (!SetuidFilter.isAvailable()) {
      return Optional.empty();
    }
    Path filter = Files.write(scratch.fresh("seccomp"), SetuidFilter.compile());
    return Optional.of(new SetuidGuard(filter, hidden.and(List.of(scratch.root()))));
  }

  /**
   * @param command bubblewrap and its options
   */
  void addTo(List<String> command, SandboxSpec spec) {
    if (Mount.all(Mount.Bind.class, spec.mounts())
        .anyMatch(bind -> bind.writable() && !ownFolders.covers(bind.source()))) {
      // Java can pass no descriptor but the standard three.
      command.addAll(0, List.of("/bin/sh", "-c", "exec \"$@\" 8<\"$0\"", filter.toString()));
      command.addAll(List.of("--seccomp", "8"));
    }
  }
}
