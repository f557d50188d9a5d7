package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/**
 * Dates a new workspace's files for build tools that go by modification times. The task's own files
 * are older than what was built from them, and any other file is newer.
 */
public final class BuildTimes {
  private static final FileTime SOURCES = FileTime.from(Instant.parse("2000-01-01T12:00:00Z"));
  private static final FileTime OUTPUTS = FileTime.from(Instant.parse("2001-01-01T12:00:00Z"));

  private BuildTimes() {}

  /**
   * Does nothing for a task with no build.
   *
   * @param written what was just written to the workspace
   * @param outputs what the set-up and the build left
   */
  public static void apply(Path workspace, FileTree written, TaskContent content, FileTree outputs)
      throws IOException {
    if (!(content.task().environment() instanceof EnvironmentSpec.WithToolchain spec)
        || spec.build() == null) {
      return;
    }
    for (var entry : written.files().entrySet()) {
      String path = entry.getKey();
      FileData file = entry.getValue();
      boolean source =
          holds(content.stubs(), path, file)
              || holds(content.tests(), path, file)
              || holds(content.support(), path, file);
      if (!file.isLink() && (source || holds(outputs, path, file))) {
        Files.setLastModifiedTime(workspace.resolve(path), source ? SOURCES : OUTPUTS);
      }
    }
  }

  private static boolean holds(FileTree tree, String path, FileData file) {
    FileData own = tree.files().get(path);
    return own != null && own.sameAs(file);
  }
}
