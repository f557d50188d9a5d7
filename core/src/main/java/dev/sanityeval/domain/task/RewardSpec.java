package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [reward]} table, of a task whose tests leave a number in a file.
 *
 * @param dockerfile whether its image is built from {@code environment/}
 * @param network whether it asks for one, which only the user can grant
 */
public record RewardSpec(
    boolean dockerfile,
    @Nullable String workdir,
    Phase agent,
    Phase tests,
    Map<String, String> solutionVariables,
    @Nullable Integer memoryMebibytes,
    @Nullable Double cpus,
    boolean network) {
  public static final String KEY = "reward";
  public static final String ENVIRONMENT = "environment/";
  public static final String DOCKERFILE = "Dockerfile";
  public static final String TESTS = "tests/";
  public static final String TEST_SCRIPT = "test.sh";
  public static final String SOLVE_SCRIPT = "solve.sh";

  static final Task.Validation VALIDATION =
      new Task.Validation(List.of("/" + TESTS + TEST_SCRIPT), ReportFormat.EXIT_CODE, null, false);

  /**
   * @param user null for the image's
   * @param variables whose values may ask for the user's, as {@code ${NAME}} or {@code
   *     ${NAME:-default}}
   */
  public record Phase(@Nullable String user, Map<String, String> variables) {}

  /**
   * @param hasImage whether the task names one
   */
  static RewardSpec read(TomlSection root, Path folder, boolean hasImage) {
    TomlSection table = root.table(KEY);
    if (!Files.isRegularFile(folder.resolve(TESTS + TEST_SCRIPT))) {
      root.problem(KEY, "needs " + TESTS + TEST_SCRIPT + ". Add it.");
    }
    if (!hasImage && !Files.isRegularFile(folder.resolve(ENVIRONMENT + DOCKERFILE))) {
      root.problem(KEY, "needs an image or " + ENVIRONMENT + DOCKERFILE + ". Add one.");
    }
    if (Files.exists(folder.resolve(TaskContent.SOLUTION))
        && !Files.isRegularFile(folder.resolve(TaskContent.SOLUTION + SOLVE_SCRIPT))) {
      root.problem(
          KEY,
          "needs "
              + SOLVE_SCRIPT
              + " in "
              + TaskContent.SOLUTION
              + ". Add it, or delete that folder.");
    }
    Optional<String> workdir = table.text("workdir");
    if (workdir.filter(path -> !path.startsWith("/")).isPresent()) {
      table.problem("workdir", "must be an absolute path.");
    }
    Map<String, String> all = table.variables("env");
    Map<String, String> forTests = new TreeMap<>(all);
    forTests.putAll(table.variables("test_env"));
    return new RewardSpec(
        !hasImage,
        workdir.orElse(null),
        new Phase(user(table, "user"), all),
        new Phase(user(table, "test_user"), forTests),
        table.variables("solution_env"),
        table.integer("memory_mb", 16, Integer.MAX_VALUE).orElse(null),
        table.positiveNumber("cpus").orElse(null),
        table.flag("network").orElse(false));
  }

  private static @Nullable String user(TomlSection table, String key) {
    Optional<String> user = table.text(key);
    if (user.filter(name -> !name.matches("\\w[\\w.-]*(:\\w[\\w.-]*)?")).isPresent()) {
      table.problem(key, "must be a user's name or id.");
    }
    return user.orElse(null);
  }
}
