package dev.sanityeval.authoring.practice;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes workspaces for people, and marks them so that {@code clean} deletes no other folder. */
public final class PracticeWorkspaces {
  static final String MARK = ".sanity-workspace";

  /** A tree has a README.md of its own. */
  public static final String STATEMENT = "TASK.md";

  private PracticeWorkspaces() {}

  /**
   * Writes what an agent would get: README.md, stubs, public tests and support files.
   *
   * @throws InputException if the folder holds anything
   */
  public static void init(TaskContent content, Path folder) throws IOException {
    content.requireWorkspace();
    if (Files.isRegularFile(folder) || !FileOps.children(folder).isEmpty()) {
      throw new InputException(folder + ": is not an empty folder. Choose another with -o DIR.");
    }
    boolean ours = !Files.exists(folder);
    content.visible().writeTo(folder);
    if (content.task().workspace() instanceof WorkspaceSpec.Tree
        && !content.visible().clashesWith(STATEMENT)) {
      Files.writeString(folder.resolve(STATEMENT), content.readme());
    }
    if (ours) {
      String init = "sanity init " + content.task().id();
      Files.writeString(
          folder.resolve(MARK),
          "`" + init + "` made this folder, and `sanity clean` may delete it.\n");
    }
  }
}
