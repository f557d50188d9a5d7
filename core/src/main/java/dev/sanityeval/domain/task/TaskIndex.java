package dev.sanityeval.domain.task;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The listings of a catalog. The build stores those of the built-in tasks, a line for each. */
public record TaskIndex(List<TaskListing> listings) {
  private static final String FILE = "tasks.tsv";

  /** Indexes the tasks in a folder of compiled classes. */
  public static void main(String[] args) throws IOException {
    Path data = Path.of(args[0], "sanity");
    Files.deleteIfExists(data.resolve(FILE));
    // An invalid task must not break the build of the program that reports its problems.
    Optional<TaskCatalog> catalog =
        new Problems().attempt(() -> TaskCatalog.load(data.resolve("tasks"), Path::toString));
    if (catalog.isPresent()) {
      Files.writeString(data.resolve(FILE), of(catalog.get()).text());
    }
  }

  public static TaskIndex of(TaskCatalog catalog) {
    return new TaskIndex(catalog.tasks().stream().map(TaskListing::of).toList());
  }

  /** Empty if a built-in task is invalid. */
  public static Optional<TaskIndex> builtIn() {
    return Installation.text(FILE).map(TaskIndex::parse);
  }

  static TaskIndex parse(String text) {
    return new TaskIndex(text.lines().map(TaskListing::parse).toList());
  }

  String text() {
    return listings.stream().map(TaskListing::line).collect(joining("\n"));
  }

  /**
   * @throws InputException with every unknown selector
   */
  public List<TaskListing> select(TaskSelection selection) {
    Problems problems = new Problems();
    selection.check(listings.stream().map(TaskListing::language), problems);
    problems.throwIfAny();
    return listings.stream().filter(selection::matches).toList();
  }
}
