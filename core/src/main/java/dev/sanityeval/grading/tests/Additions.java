package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.environment.toolchain.Toolchain;
import java.util.Set;

/**
 * What is added to a task's tests for a run, to tell an honest report from a forged one.
 *
 * @param spared test files that stay as they are
 */
public record Additions(boolean canaries, boolean receipts, Set<String> spared) {
  static final Additions NONE = new Additions(false, false, Set.of());

  /** All that the task allows and its toolchain has. */
  static Additions all(PreparedTask task) {
    Toolchain toolchain = task.toolchain();
    boolean allowed = task.spec().canary();
    boolean perTest =
        TestCommandLine.of(task, TestScope.ALL).format() != TestReportFormat.EXIT_CODE;
    return new Additions(
        allowed && perTest && !toolchain.canaries().isEmpty(),
        allowed && !toolchain.receipts().isEmpty(),
        Set.of());
  }

  boolean addsAnything() {
    return canaries || receipts;
  }
}
