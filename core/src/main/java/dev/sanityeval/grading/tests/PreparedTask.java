package dev.sanityeval.grading.tests;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.toolchain.InstalledToolchain;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.reports.ReportStream;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
import java.io.IOException;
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

  static PreparedTask install(GradingServices services, TaskContent content, Toolchain toolchain)
      throws IOException {
    return new PreparedTask(
        content,
        (GradingSpec.Tests) content.task().grading(),
        WorkspaceLayout.of(content, toolchain),
        services.installer().installed(toolchain, content),
        services.testTimeout(content.task()),
        ReportStream.UNKNOWN);
  }

  PreparedTask with(TaskContent other, Duration otherTimeout) {
    return new PreparedTask(other, spec, layout, installed, otherTimeout, reportStream);
  }

  /** Whether a run ended in a way that fails no solution. */
  boolean accepts(ExitStatus exit) {
    return exit.succeeded()
        || (spec.ignoresExitCode() && exit.reason() == ExitStatus.Reason.EXITED);
  }

  public Toolchain toolchain() {
    return installed.toolchain();
  }

  String id() {
    return content.task().id();
  }
}
