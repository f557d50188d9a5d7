package dev.sanityeval.authoring.draft;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of importing one exercise or task.
 *
 * @param tests how many the reference passes; null unless the task was checked just now
 * @param reasons why it was left out
 */
public record ImportResult(
    String id, Status status, @Nullable Long tests, List<String> reasons, List<String> notes) {
  /** Whether there is a task for it. */
  public enum Status {
    IMPORTED,
    EXISTS,
    LEFT_OUT
  }

  public static ImportResult imported(String id, @Nullable Long tests, List<String> notes) {
    return new ImportResult(id, Status.IMPORTED, tests, List.of(), notes);
  }

  public static ImportResult exists(String id) {
    return new ImportResult(id, Status.EXISTS, null, List.of(), List.of());
  }

  public static ImportResult leftOut(String id, List<String> reasons) {
    return new ImportResult(id, Status.LEFT_OUT, null, reasons, List.of());
  }

  /** The output of {@code --json}. */
  public record All(int formatVersion, List<ImportResult> tasks) {}
}
