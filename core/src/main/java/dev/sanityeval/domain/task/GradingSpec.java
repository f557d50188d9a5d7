package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How a task is graded. Each kind has a table in task.toml, and a grader in {@code Graders}. */
public sealed interface GradingSpec {
  /** What runs the tests. */
  List<String> command();

  /** Reads whichever table a task.toml has. */
  static GradingSpec read(TomlSection root, Path folder) {
    return root.keys().contains(Reward.KEY)
        ? Reward.read(root, folder)
        : Tests.read(root.table("validation"));
  }

  /**
   * The {@code [validation]} table: a command reports on each test.
   *
   * @param report null for the toolchain's
   * @param reportFile where in the workspace the command writes its JUnit XML: a {@link
   *     ReportFilePattern}
   * @param canary whether extra tests with random names are planted
   * @param runner the toolchain's runner that applies; null to go by the command
   * @param ignored the full names of tests whose outcome does not count
   * @param ignoresExitCode whether the tests alone decide
   */
  record Tests(
      List<String> command,
      @Nullable TestReportFormat report,
      @Nullable String reportFile,
      boolean canary,
      @Nullable String runner,
      Set<String> ignored,
      boolean ignoresExitCode)
      implements GradingSpec {
    private static Tests read(TomlSection table) {
      List<String> command = TaskReader.command(table);
      TestReportFormat report = TestReportFormat.read(table).orElse(null);
      Optional<String> file = ReportFilePattern.read(table);
      Set<String> ignored = new TreeSet<>(table.texts("ignored"));
      return new Tests(
          command,
          report,
          file.orElse(null),
          table.flag("canary").orElse(true),
          table.text("runner").orElse(null),
          ignored,
          table.flag("ignore_exit_code").orElse(false) || !ignored.isEmpty());
    }
  }

  /**
   * The {@code [reward]} table: a test script writes a score to a file.
   *
   * @param tests whose variables are added to the agent's
   */
  record Reward(EnvironmentSpec.RunAs tests, Map<String, String> solutionVariables)
      implements GradingSpec {
    public static final String KEY = "reward";
    public static final String TESTS = "tests/";
    public static final String TEST_SCRIPT = "test.sh";
    public static final String SOLVE_SCRIPT = "solve.sh";

    private static Reward read(TomlSection root, Path folder) {
      if (!Files.isRegularFile(folder.resolve(TESTS + TEST_SCRIPT))) {
        root.problem(KEY, "needs " + TESTS + TEST_SCRIPT + ". Add it.");
      }
      Path solution = folder.resolve(TaskContent.SOLUTION);
      if (Files.exists(solution) && !Files.isRegularFile(solution.resolve(SOLVE_SCRIPT))) {
        root.problem(
            KEY, "needs " + SOLVE_SCRIPT + " in solution/. Add it, or delete that folder.");
      }
      TomlSection table = root.table(KEY);
      return new Reward(
          EnvironmentSpec.RunAs.read(table, "test_user", table.variables("test_env")),
          table.variables("solution_env"));
    }

    @Override
    public List<String> command() {
      return List.of("/" + TESTS + TEST_SCRIPT);
    }
  }
}
