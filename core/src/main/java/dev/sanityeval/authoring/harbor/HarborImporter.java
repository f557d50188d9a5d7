package dev.sanityeval.authoring.harbor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileOps;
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
public final class HarborImporter {
  private static final int DEEPEST = 3;

  private HarborImporter() {}

  /**
   * @throws InputException if there is no task to import
   */
  public static List<ImportResult> run(
      Path from, Path to, ProcessEnvironment environment, Consumer<ImportResult> listener)
      throws IOException {
    if (Files.exists(to) && !Files.isDirectory(to)) {
      throw new InputException("--output: " + environment.show(to) + " is a file. Name a folder.");
    }
    SortedMap<String, Path> bySlug = new TreeMap<>();
    for (Path folder : search(from, DEEPEST)) {
      Path duplicate = bySlug.put(FileOps.name(FileOps.real(folder)), folder);
      if (duplicate != null) {
        throw new InputException(
            "%s: has the name of %s. Name a folder that holds just one of them."
                .formatted(environment.show(folder), environment.show(duplicate)));
      }
    }
    if (bySlug.isEmpty()) {
      throw new InputException(
          "%s: holds no Harbor task, which is a folder with task.toml and %s. Name one, or a folder of them."
              .formatted(environment.show(from), HarborTaskConverter.INSTRUCTION));
    }
    List<ImportResult> all = new ArrayList<>();
    for (Map.Entry<String, Path> task : bySlug.entrySet()) {
      all.add(
          bring(
              new SourceFolder(task.getValue(), environment.show(task.getValue())),
              task.getKey(),
              to));
      listener.accept(all.getLast());
    }
    return all;
  }

  private static List<Path> search(Path folder, int depth) throws IOException {
    // A task with steps has its instructions in them.
    if (Files.exists(folder.resolve("task.toml"))
        && Stream.of(HarborTaskConverter.INSTRUCTION, "steps")
            .map(folder::resolve)
            .anyMatch(Files::exists)) {
      return List.of(folder);
    }
    List<Path> found = new ArrayList<>();
    for (Path child : depth > 0 ? FileOps.children(folder) : List.<Path>of()) {
      if (Files.isDirectory(child, NOFOLLOW_LINKS) && !FileOps.name(child).startsWith(".")) {
        found.addAll(search(child, depth - 1));
      }
    }
    return found;
  }

  private static ImportResult bring(SourceFolder source, String slug, Path to) throws IOException {
    String id = HarborTaskConverter.LANGUAGE + "/" + slug;
    if (Files.exists(to.resolve(id).resolve("task.toml"))) {
      return new ImportResult(id, ImportResult.Status.EXISTS, null, List.of(), List.of());
    }
    try (TaskDraft draft = TaskDraft.in(to, HarborTaskConverter.LANGUAGE, slug)) {
      List<String> notes = new HarborTaskConverter(source).writeTo(draft);
      TaskContent.load(TaskCatalog.load(draft.tasksDir(), _ -> id).find(id));
      draft.keep();
      return new ImportResult(id, ImportResult.Status.IMPORTED, null, List.of(), notes);
    } catch (InputException e) {
      return ImportResult.leftOut(id, e.problems());
    }
  }
}
