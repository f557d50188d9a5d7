package dev.sanityeval.grade;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.task.ReportFormat;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Runner;
import dev.sanityeval.toolchain.Toolchain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A task's test command as the grader runs it.
 *
 * @param reportsToFile whether the command writes its report where {@code {report}} says
 */
record TestCommand(List<String> words, ReportFormat format, boolean reportsToFile) {
  static final String REPORT = "{report}";

  static TestCommand of(TaskContent content, Toolchain toolchain, Scope scope) {
    Task.Validation validation = content.task().validation();
    List<String> words = new ArrayList<>(validation.command());
    Optional<Runner> runner = toolchain.runnerFor(words);
    ReportFormat format =
        requireNonNullElse(
            validation.report(), runner.map(Runner::report).orElse(toolchain.report()));
    if (runner.isPresent()) {
      List<String> named = words.stream().map(word -> word.replaceFirst("^\\./", "")).toList();
      if (scope == Scope.ALL
          && runner.get().appendHidden()
          && content.tree().isEmpty()
          && named.stream().anyMatch(content.tests()::has)) {
        content.hiddenTests().paths().stream()
            .filter(path -> !named.contains(path))
            .forEach(words::add);
      }
      if (format == runner.get().report() && validation.reportFile() == null) {
        words = runner.get().withFlags(words);
      }
    }
    return new TestCommand(words, format, words.stream().anyMatch(word -> word.contains(REPORT)));
  }
}
