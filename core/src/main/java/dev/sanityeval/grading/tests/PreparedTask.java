package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.reports.ReportStream;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import java.time.Duration;

/**
 * A task with all that it takes to run its tests.
 *
 * @param timeout for one run of the tests
 * @param reportStream where its reference prints the report
 */
public record PreparedTask(
    TaskContent content,
    GradingSpec.Tests spec,
    WorkspaceLayout layout,
    InstalledToolchain installed,
    Duration timeout,
    ReportStream reportStream) {
  PreparedTask reportingOn(ReportStream stream) {
    return new PreparedTask(content, spec, layout, installed, timeout, stream);
  }

  public Toolchain toolchain() {
    return installed.toolchain();
  }

  String id() {
    return content.task().id();
  }
}
