package dev.sanityeval.task;

import dev.sanityeval.problem.Wording;

/** What selects a task, and what a table shows of it. */
public record Listing(
    String language,
    String slug,
    String tier,
    String difficulty,
    double weight,
    String description) {

  static Listing of(Task task) {
    return new Listing(
        task.language(),
        task.slug(),
        task.tier(),
        task.difficulty(),
        task.weight(),
        Wording.oneLine(task.description()));
  }

  public String id() {
    return language + "/" + slug;
  }
}
