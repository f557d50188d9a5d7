package dev.sanityeval.authoring;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Product;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a new task from its language's template, which passes its check as it stands. */
public final class Scaffold {
  private Scaffold() {}

  /**
   * @return the task's folder
   * @throws InputException if the id will not do, or is taken
   */
  public static Path create(String id, Path tasksDir, Product product) throws IOException {
    String[] parts = id.split("/", -1);
    if (parts.length != 2 || !Task.isName(parts[1])) {
      throw new InputException(
          "\""
              + id
              + "\" is no task id. Write language/slug, such as go/retry-queue, in letters, digits and . _ + -");
    }
    String language = Task.canonicalLanguage(parts[0]);
    List<String> languages =
        Trees.children(product.data("templates")).stream().map(Trees::name).toList();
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
        Trees.leaves(product.data("templates").resolve(language)).entrySet()) {
      files.put(
          file.getKey(),
          FileData.of(Files.readString(file.getValue()).replace("{slug}", parts[1])));
    }
    try {
      FileTree.of(files).writeTo(folder);
    } catch (IOException e) {
      Trees.delete(folder);
      throw e;
    }
    return folder;
  }
}
