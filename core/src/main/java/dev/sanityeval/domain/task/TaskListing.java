package dev.sanityeval.domain.task;

import dev.sanityeval.support.errors.Wording;

/** What selects a task, and what a table shows of it. */
public record TaskListing(
    String language,
    String slug,
    String tier,
    String difficulty,
    double weight,
    String description) {

  static TaskListing of(Task task) {
    String description = Wording.oneLine(task.description());
    return new TaskListing(
        task.language(), task.slug(), task.tier(), task.difficulty(), task.weight(), description);
  }

  /** Reads a {@link #line}. */
  static TaskListing parse(String line) {
    String[] c = line.split("\t", -1);
    return new TaskListing(c[0], c[1], c[2], c[3], Double.parseDouble(c[4]), c[5]);
  }

  String line() {
    return String.join(
        "\t", language, slug, tier, difficulty, Double.toString(weight), description);
  }

  public String id() {
    return language + "/" + slug;
  }
}
