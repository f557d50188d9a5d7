package dev.sanityeval.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.problem.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The listings of a catalog. The build stores those of the built-in tasks, a line for each. */
public record TaskIndex(List<Listing> listings) {
  private static final String FILE = "sanity/tasks.tsv";

  /** Indexes the tasks in a folder of compiled classes. */
  public static void main(String[] args) throws IOException {
    Path classes = Path.of(args[0]);
    Files.deleteIfExists(classes.resolve(FILE));
    // A faulty task must not break the build of the program that explains the fault.
    Optional<Catalog> catalog =
        new Problems().attempt(() -> Catalog.load(classes.resolve("sanity/tasks"), Path::toString));
    if (catalog.isPresent()) {
      Files.writeString(classes.resolve(FILE), of(catalog.get()).text());
    }
  }

  public static TaskIndex of(Catalog catalog) {
    return new TaskIndex(catalog.tasks().stream().map(Listing::of).toList());
  }

  /** Empty if a built-in task has a fault. */
  public static Optional<TaskIndex> builtIn() {
    try (InputStream in = TaskIndex.class.getResourceAsStream("/" + FILE)) {
      return in == null
          ? Optional.empty()
          : Optional.of(parse(new String(in.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static TaskIndex parse(String text) {
    return new TaskIndex(
        text.lines()
            .map(line -> line.split("\t", -1))
            .map(c -> new Listing(c[0], c[1], c[2], c[3], Double.parseDouble(c[4]), c[5]))
            .toList());
  }

  String text() {
    return listings.stream()
        .map(task ->
            String.join(
                "\t",
                task.language(),
                task.slug(),
                task.tier(),
                task.difficulty(),
                Double.toString(task.weight()),
                task.description()))
        .collect(joining("\n"));
  }

  /**
   * @throws InputException with every unknown selector
   */
  public List<Listing> select(Selection selection) {
    Problems problems = new Problems();
    selection.check(listings.stream().map(Listing::language), problems);
    problems.throwIfAny();
    return listings.stream().filter(selection::matches).toList();
  }
}
