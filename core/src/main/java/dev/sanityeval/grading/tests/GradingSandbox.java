package dev.sanityeval.grading.tests;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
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

  private final GradingServices services;
  private final InstalledToolchain installed;
  private final List<Mount> mounts;
  private final TestCommandLine command;
  private final boolean reports;
  private @Nullable OpenSandbox current;
  private boolean used;
  private boolean halted;

  GradingSandbox(GradingServices services, PreparedTask task) throws IOException {
    this.services = services;
    installed = task.installed();
    mounts =
        Stream.concat(task.installed().mounts().stream(), services.writable().stream()).toList();
    command = TestCommandLine.of(task, TestScope.ALL);
    reports = command.reportsToFile() || Additions.all(task).receipts();
    if (services.backend().startsInBackground()) {
      current = open(FileTree.EMPTY);
    }
  }

  /** A sandbox whose workspace holds this tree and nothing else. */
  OpenSandbox stage(FileTree tree, TestScope scope) throws IOException {
    if (halted || (used && scope == TestScope.ALL)) {
      close();
    }
    if (current == null) {
      current = open(tree);
    } else {
      if (used) {
        empty(current.workspace(), Path.of(Sandbox.WORKSPACE));
        empty(current.reports(), Path.of(REPORT_FOLDER));
      }
      tree.writeTo(current.workspace());
    }
    used = true;
    return current;
  }

  private OpenSandbox open(FileTree tree) throws IOException {
    TempFolders.Folder folder = services.host().scratch().folder("grading");
    try {
      Path workspace = Files.createDirectory(folder.path().resolve("workspace"));
      tree.writeTo(workspace);
      SandboxSpec spec = SandboxSpec.sealed(workspace, mounts, services.limits());
      if (command.needsSeparateStreams()) {
        spec = spec.withSeparateStreams();
      }
      if (reports) {
        Path report = Files.createDirectory(folder.path().resolve("report"));
        spec = spec.with(List.of(new Mount.Bind(report, REPORT_FOLDER, true)));
      }
      return new OpenSandbox(folder, installed.withServices(services.backend().open(spec)));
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
    Sandbox sandbox = requireNonNull(current).sandbox();
    if (services.backend().usesImages()
        && installed.services().isEmpty()
        && scope == TestScope.PUBLIC
        && exit.reason() == ExitStatus.Reason.EXITED) {
      sandbox.endProcesses();
    } else {
      halted = true;
      sandbox.close();
    }
  }

  @Override
  public void close() throws IOException {
    OpenSandbox closing = current;
    boolean running = !halted;
    current = null;
    used = false;
    halted = false;
    if (closing != null) {
      try (TempFolders.Folder _ = closing.folder()) {
        if (running) {
          closing.sandbox().close();
        }
      }
    }
  }
}
