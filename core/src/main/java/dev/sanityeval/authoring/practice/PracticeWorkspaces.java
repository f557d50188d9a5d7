package dev.sanityeval.authoring.practice;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.UnfinishedFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Makes workspaces for people, and marks them so that {@code clean} deletes no other folder. */
public final class PracticeWorkspaces {
  static final String MARK = ".sanity-workspace";

  /** A tree has a README.md of its own. */
  public static final String STATEMENT = "TASK.md";

  private PracticeWorkspaces() {}

  /**
   * Writes what an agent would get: README.md, stubs, public tests and support files.
   *
   * @throws InputException if the folder holds anything but what a killed init left
   */
  public static void init(TaskContent content, Path folder) throws IOException {
    content.requireWorkspace();
    if (!UnfinishedFolder.mayBeFilled(folder)) {
      throw new InputException(folder + ": is not an empty folder. Choose another with -o DIR.");
    }
    Map<String, FileData> files =
        new HashMap<>(content.visible().with(content.gitFolder()).files());
    if (content.task().workspace() instanceof WorkspaceSpec.Tree
        && !content.visible().clashesWith(STATEMENT)) {
      files.put(STATEMENT, FileData.of(content.readme()));
    }
    if (!Files.exists(folder) || Files.exists(folder.resolve(MARK))) {
      String init = "sanity init " + content.task().id();
      files.put(
          MARK,
          FileData.of("`" + init + "` made this folder, and `sanity clean` may delete it.\n"));
    }
    try (UnfinishedFolder filling =
        UnfinishedFolder.begin(folder, entry -> isUnedited(entry, folder, files))) {
      FileTree.of(files).writeTo(folder);
      filling.finish();
    }
  }

  /** Whether each file at or below the entry is one of these, or the start of one. */
  private static boolean isUnedited(Path entry, Path folder, Map<String, FileData> files)
      throws IOException {
    for (Path file : FileOps.filesBelow(entry).values()) {
      FileData ours = files.get(folder.relativize(file).toString());
      if (ours == null || !(ours.isLink() ? Files.isSymbolicLink(file) : isStartOf(ours, file))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isStartOf(FileData whole, Path file) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS) || Files.size(file) > whole.bytes().length) {
      return false;
    }
    byte[] start = Files.readAllBytes(file);
    return Arrays.equals(start, Arrays.copyOf(whole.bytes(), start.length));
  }
}
