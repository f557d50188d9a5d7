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
    return new TaskListing(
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
