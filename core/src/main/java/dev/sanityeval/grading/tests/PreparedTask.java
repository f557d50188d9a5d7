package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import java.time.Duration;

/**
 * A task with all that it takes to run its tests.
 *
 * @param timeout for one run of the tests
 */
public record PreparedTask(
    TaskContent content,
    GradingSpec.Tests spec,
    WorkspaceLayout layout,
    InstalledToolchain installed,
    Duration timeout) {
  public Toolchain toolchain() {
    return installed.toolchain();
  }

  String id() {
    return content.task().id();
  }
}
