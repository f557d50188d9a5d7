package dev.sanityeval.importer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.config.Environment;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.storage.Trees;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.TaskContent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries out {@code task import harbor}. It runs nothing, and builds no image. */
public final class HarborImport {
  private static final int DEEPEST = 3;

  private HarborImport() {}

  /**
   * @throws InputException if there is no task to import
   */
  public static List<Imported> run(
      Path from, Path to, Environment environment, Consumer<Imported> listener) throws IOException {
    if (Files.exists(to) && !Files.isDirectory(to)) {
      throw new InputException("--output: " + environment.show(to) + " is a file. Name a folder.");
    }
    SortedMap<String, Path> bySlug = new TreeMap<>();
    for (Path folder : search(from, DEEPEST)) {
      Path twin = bySlug.put(Trees.name(Trees.real(folder)), folder);
      if (twin != null) {
        throw new InputException(
            "%s: has the name of %s. Name a folder that holds just one of them."
                .formatted(environment.show(folder), environment.show(twin)));
      }
    }
    if (bySlug.isEmpty()) {
      throw new InputException(
          "%s: holds no Harbor task, which is a folder with task.toml and %s. Name one, or a folder of them."
              .formatted(environment.show(from), HarborTask.INSTRUCTION));
    }
    List<Imported> all = new ArrayList<>();
    for (Map.Entry<String, Path> task : bySlug.entrySet()) {
      all.add(
          bring(new Source(task.getValue(), environment.show(task.getValue())), task.getKey(), to));
      listener.accept(all.getLast());
    }
    return all;
  }

  private static List<Path> search(Path folder, int depth) throws IOException {
    // A task with steps has its instructions in them.
    if (Files.exists(folder.resolve("task.toml"))
        && Stream.of(HarborTask.INSTRUCTION, "steps")
            .map(folder::resolve)
            .anyMatch(Files::exists)) {
      return List.of(folder);
    }
    List<Path> found = new ArrayList<>();
    for (Path child : depth > 0 ? Trees.children(folder) : List.<Path>of()) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS) && !Trees.name(child).startsWith(".")) {
        found.addAll(search(child, depth - 1));
      }
    }
    return found;
  }

  private static Imported bring(Source source, String slug, Path to) throws IOException {
    String id = HarborTask.LANGUAGE + "/" + slug;
    if (Files.exists(to.resolve(id).resolve("task.toml"))) {
      return new Imported(id, Imported.Status.EXISTS, null, List.of(), List.of());
    }
    try (TaskDraft draft = TaskDraft.in(to, HarborTask.LANGUAGE, slug)) {
      List<String> notes = new HarborTask(source).writeTo(draft);
      TaskContent.load(Catalog.load(draft.tasksDir(), _ -> id).find(id));
      draft.keep();
      return new Imported(id, Imported.Status.IMPORTED, null, List.of(), notes);
    } catch (InputException e) {
      return Imported.leftOut(id, e.problems());
    }
  }
}
