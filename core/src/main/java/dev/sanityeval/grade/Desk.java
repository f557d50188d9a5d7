package dev.sanityeval.grade;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.storage.Trees;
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
public final class Desk implements AutoCloseable {
  static final String REPORT_FOLDER = "/run/report";

  /** An open sandbox, with the host's side of its workspace and of its folder for reports. */
  record Place(Scratch.Folder folder, Sandbox sandbox) {
    Path workspace() {
      return folder.path().resolve("workspace");
    }

    Path reports() {
      return folder.path().resolve("report");
    }
  }

  private final Exam exam;
  private final Backend backend;
  private final Scratch scratch;
  private final Limits limits;
  private final List<Mount> mounts;
  private final boolean reports;
  private @Nullable Place place;
  private boolean used;
  private boolean spent;

  Desk(Exam exam, Backend backend, Scratch scratch, Limits limits, List<Mount> writable)
      throws IOException {
    this.exam = exam;
    this.backend = backend;
    this.scratch = scratch;
    this.limits = limits;
    mounts = Stream.concat(exam.kit().mounts().stream(), writable.stream()).toList();
    reports = TestCommand.of(exam.content(), exam.kit().toolchain(), Scope.ALL).reportsToFile();
    if (backend.startsInBackground()) {
      place = open(FileTree.EMPTY);
    }
  }

  public Exam exam() {
    return exam;
  }

  /** A sandbox whose workspace holds this tree and nothing else. */
  Place lay(FileTree tree, Scope scope) throws IOException {
    if (spent || (used && scope == Scope.ALL)) {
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

  private Place open(FileTree tree) throws IOException {
    Scratch.Folder folder = scratch.folder("grading");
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
      return new Place(folder, backend.open(spec));
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  /** Deleting a mount point would take the mount away. */
  private void empty(Path folder, Path inside) throws IOException {
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      Trees.unlock(folder);
    }
    for (Path child : Trees.children(folder)) {
      Path seen = inside.resolve(Trees.name(child));
      if (Files.isDirectory(child, NOFOLLOW_LINKS)
          && mounts.stream().anyMatch(mount -> Path.of(mount.target()).startsWith(seen))) {
        empty(child, seen);
      } else {
        Trees.delete(child);
      }
    }
  }

  /** Ends every process of a run. Its files stay until the next. */
  void halt(Scope scope, Exit exit) throws IOException {
    Sandbox sandbox = requireNonNull(place).sandbox();
    if (backend.containers().isPresent()
        && scope == Scope.PUBLIC
        && exit.ending() == Exit.Ending.EXITED) {
      sandbox.endProcesses();
    } else {
      spent = true;
      sandbox.close();
    }
  }

  @Override
  public void close() throws IOException {
    Place closing = place;
    place = null;
    used = false;
    boolean open = !spent;
    spent = false;
    if (closing != null) {
      try (Scratch.Folder _ = closing.folder()) {
        if (open) {
          closing.sandbox().close();
        }
      }
    }
  }
}
