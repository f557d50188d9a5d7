package dev.sanityeval.grading.tests;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one trial's or one session's tests of a task run: a folder and a sandbox.
 *
 * <p>Where it can, the sandbox starts while the agent works. A container is slow to start, so it
 * stays from one run of the public tests to the next. A run with the hidden tests always has a
 * sandbox that nothing else has used, and so does every run on another back end.
 */
public final class GradingSandbox implements Closeable {
  static final String REPORT_FOLDER = "/run/report";

  /** An open sandbox, with the host's side of its workspace and of its folder for reports. */
  record OpenSandbox(TempFolders.Folder folder, Sandbox sandbox) {
    Path workspace() {
      return folder.path().resolve("workspace");
    }

    Path reports() {
      return folder.path().resolve("report");
    }
  }

  private final SandboxBackend backend;
  private final TempFolders scratch;
  private final ResourceLimits limits;
  private final List<Mount> mounts;
  private final boolean reports;
  private @Nullable OpenSandbox place;
  private boolean used;
  private boolean spent;

  GradingSandbox(GradingServices services, PreparedTask task) throws IOException {
    backend = services.backend();
    scratch = services.host().scratch();
    limits = services.limits();
    mounts =
        Stream.concat(task.installed().mounts().stream(), services.writable().stream()).toList();
    reports = TestCommandLine.of(task, TestScope.ALL).reportsToFile();
    if (backend.startsInBackground()) {
      place = open(FileTree.EMPTY);
    }
  }

  /** A sandbox whose workspace holds this tree and nothing else. */
  OpenSandbox stage(FileTree tree, TestScope scope) throws IOException {
    if (spent || (used && scope == TestScope.ALL)) {
      close();
    }
    if (place == null) {
      place = open(tree);
    } else {
      if (used) {
        empty(place.workspace(), Path.of(Sandbox.WORKSPACE));
        empty(place.reports(), Path.of(REPORT_FOLDER));
      }
      tree.writeTo(place.workspace());
    }
    used = true;
    return place;
  }

  private OpenSandbox open(FileTree tree) throws IOException {
    TempFolders.Folder folder = scratch.folder("grading");
    try {
      Path workspace = Files.createDirectory(folder.path().resolve("workspace"));
      tree.writeTo(workspace);
      SandboxSpec spec = SandboxSpec.sealed(workspace, mounts, limits);
      if (reports) {
        spec =
            spec.with(
                List.of(
                    new Mount.Bind(
                        Files.createDirectory(folder.path().resolve("report")),
                        REPORT_FOLDER,
                        true)));
      }
      return new OpenSandbox(folder, backend.open(spec));
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  /** Deleting a mount point would take the mount away. */
  private void empty(Path folder, Path inside) throws IOException {
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      FileOps.unlock(folder);
    }
    for (Path child : FileOps.children(folder)) {
      Path seen = inside.resolve(FileOps.name(child));
      if (Files.isDirectory(child, NOFOLLOW_LINKS)
          && mounts.stream().anyMatch(mount -> Path.of(mount.target()).startsWith(seen))) {
        empty(child, seen);
      } else {
        FileOps.delete(child);
      }
    }
  }

  /** Ends every process of a run. Its files stay until the next. */
  void halt(TestScope scope, ExitStatus exit) throws IOException {
    Sandbox sandbox = requireNonNull(place).sandbox();
    if (backend.usesImages()
        && scope == TestScope.PUBLIC
        && exit.reason() == ExitStatus.Reason.EXITED) {
      sandbox.endProcesses();
    } else {
      spent = true;
      sandbox.close();
    }
  }

  @Override
  public void close() throws IOException {
    OpenSandbox closing = place;
    place = null;
    used = false;
    boolean open = !spent;
    spent = false;
    if (closing != null) {
      try (TempFolders.Folder _ = closing.folder()) {
        if (open) {
          closing.sandbox().close();
        }
      }
    }
  }
}
