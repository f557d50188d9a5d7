package dev.sanityeval.grading.tests;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.environment.toolchain.ReportFlags;
import dev.sanityeval.environment.toolchain.Toolchain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A task's test command as the grader runs it.
 *
 * @param reportsToFile whether the command writes its report where {@code {report}} says
 */
record TestCommandLine(List<String> words, TestReportFormat format, boolean reportsToFile) {
  static final String REPORT = "{report}";

  static TestCommandLine of(PreparedTask task, TestScope scope) {
    TaskContent content = task.content();
    Toolchain toolchain = task.toolchain();
    GradingSpec.Tests spec = task.spec();
    List<String> words = new ArrayList<>(spec.command());
    Optional<ReportFlags> runner = toolchain.runnerFor(words);
    TestReportFormat format =
        requireNonNullElse(
            spec.report(), runner.map(ReportFlags::report).orElse(toolchain.report()));
    if (runner.isPresent()) {
      List<String> named = words.stream().map(word -> word.replaceFirst("^\\./", "")).toList();
      if (scope == TestScope.ALL
          && runner.get().appendHidden()
          && content.task().workspace() instanceof WorkspaceSpec.Listed
          && named.stream().anyMatch(content.tests()::has)) {
        content.hiddenTests().paths().stream()
            .filter(path -> !named.contains(path))
            .forEach(words::add);
      }
      if (format == runner.get().report() && spec.reportFile() == null) {
        words = runner.get().withFlags(words);
      }
    }
    return new TestCommandLine(
        words, format, words.stream().anyMatch(word -> word.contains(REPORT)));
  }
}
