package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TestReportFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the grader adds to one kind of test command to get a per-test report.
 *
 * @param words the program, then arguments that the command must have
 * @param reportFile a pattern for the report files that the command writes in the workspace
 * @param appendHidden whether hidden test files are added to a command that names the public ones
 * @param needs what the command takes that the toolchain's packages lack
 */
public record ReportFlags(
    List<String> words,
    TestReportFormat report,
    List<String> flags,
    Map<String, String> variables,
    @Nullable String reportFile,
    boolean appendHidden,
    @Nullable SetupCommand setup,
    @Nullable String needs) {
  public boolean fits(List<String> command) {
    return !words.isEmpty()
        && command.getFirst().equals(words.getFirst())
        && command.containsAll(words);
  }

  /** The command with the flags that it lacks, after the last of the words. */
  public List<String> withFlags(List<String> command) {
    List<String> result = new ArrayList<>(command);
    result.addAll(
        command.indexOf(words.getLast()) + 1,
        flags.stream().filter(flag -> !command.contains(flag)).toList());
    return result;
  }
}
