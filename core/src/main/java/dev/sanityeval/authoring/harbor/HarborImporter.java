package dev.sanityeval.authoring.harbor;

import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TaskDraft;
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

/** Implements {@code task import harbor}. It runs nothing, and builds no image. */
public final class HarborImporter {
  private static final int MAX_DEPTH = 3;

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
    for (Path folder : SourceFolder.search(from, MAX_DEPTH, HarborImporter::isTask)) {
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
      SourceFolder source = new SourceFolder(task.getValue(), environment.show(task.getValue()));
      all.add(importTask(source, task.getKey(), to));
      listener.accept(all.getLast());
    }
    return all;
  }

  private static boolean isTask(Path folder) {
    // A task with steps has its instructions in them.
    return Files.exists(folder.resolve("task.toml"))
        && (Files.exists(folder.resolve(HarborTaskConverter.INSTRUCTION))
            || Files.exists(folder.resolve("steps")));
  }

  private static ImportResult importTask(SourceFolder source, String slug, Path to)
      throws IOException {
    String id = HarborTaskConverter.LANGUAGE + "/" + slug;
    if (TaskDraft.exists(to, id)) {
      return ImportResult.exists(id);
    }
    try (TaskDraft draft = TaskDraft.in(to, HarborTaskConverter.LANGUAGE, slug)) {
      List<String> notes = new HarborTaskConverter(source).writeTo(draft, slug);
      var _ = draft.load();
      draft.keep();
      return ImportResult.imported(id, null, notes);
    } catch (InputException e) {
      return ImportResult.leftOut(id, e.problems());
    }
  }
}
