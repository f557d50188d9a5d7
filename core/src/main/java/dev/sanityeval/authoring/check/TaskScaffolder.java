package dev.sanityeval.authoring.check;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a new task from its language's template, which passes its check as it stands. */
public final class TaskScaffolder {
  private TaskScaffolder() {}

  /**
   * @return the task's folder
   * @throws InputException if the id will not do, or is taken
   */
  public static Path create(String id, Path tasksDir, Installation installation)
      throws IOException {
    String[] parts = id.split("/", -1);
    if (parts.length != 2 || !Task.isName(parts[1])) {
      throw new InputException(
          "\""
              + id
              + "\" is no task id. Write language/slug, such as go/retry-queue, in letters, digits and . _ + -");
    }
    String language = Task.canonicalLanguage(parts[0]);
    List<String> languages =
        FileOps.children(installation.data("templates")).stream().map(FileOps::name).toList();
    if (!languages.contains(language)) {
      throw new InputException(
          "there is no template for \"" + language + "\". " + Wording.suggest(language, languages));
    }
    Path folder = tasksDir.resolve(language).resolve(parts[1]);
    if (Files.exists(folder, NOFOLLOW_LINKS)) {
      throw new InputException(folder + ": exists already. Choose another slug.");
    }
    Map<String, FileData> files = new HashMap<>();
    for (Map.Entry<String, Path> file :
        FileOps.leaves(installation.data("templates").resolve(language)).entrySet()) {
      files.put(
          file.getKey(),
          FileData.of(Files.readString(file.getValue()).replace("{slug}", parts[1])));
    }
    try {
      FileTree.of(files).writeTo(folder);
    } catch (IOException e) {
      FileOps.delete(folder);
      throw e;
    }
    return folder;
  }
}
