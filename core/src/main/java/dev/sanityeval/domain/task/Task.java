package dev.sanityeval.domain.task;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a task.toml says. The files themselves are in {@link TaskContent}.
 *
 * @param where the file and line of its {@code language} key
 * @param difficulty empty when the task states none
 * @param image the container image that it needs, in place of its toolchain's
 * @param reward for a task that is worked and graded in its own container, and lists no files
 */
public record Task(
    String language,
    String slug,
    String name,
    String tier,
    String difficulty,
    String description,
    double weight,
    Listed files,
    Validation validation,
    @Nullable SetupCommand setup,
    @Nullable String image,
    @Nullable RewardSpec reward,
    @Nullable Integer testSeconds,
    @Nullable Integer agentSeconds,
    Path folder,
    String where) {

  public static final List<String> TIERS = List.of("core", "extended");
  public static final List<String> DIFFICULTIES = List.of("easy", "medium", "hard", "expert");

  /** Whether a word can be a language or a slug. */
  public static boolean isName(String word) {
    return word.matches("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._+-]{0,99}");
  }

  public String id() {
    return language + "/" + slug;
  }

  /** The name of a folder about this task. */
  public String folderName() {
    return language + "-" + slug;
  }

  /** A language's name as it stands in a task's id. */
  public static String canonicalLanguage(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    return Map.of("ts", "typescript", "kt", "kotlin").getOrDefault(name, name);
  }

  /**
   * The {@code [files]} table: paths in the task's folder.
   *
   * @param tree for a task that lists nothing, since its workspace is a whole tree
   */
  public record Listed(
      List<String> stub,
      List<String> test,
      List<String> hiddenTest,
      List<String> support,
      @Nullable TreeRules tree) {
    public Listed(
        List<String> stub, List<String> test, List<String> hiddenTest, List<String> support) {
      this(stub, test, hiddenTest, support, null);
    }
  }

  /**
   * The {@code [validation]} table.
   *
   * @param report null for the toolchain's
   * @param reportFile where in the workspace the command writes its JUnit XML
   * @param canary whether extra tests with random names are planted
   */
  public record Validation(
      List<String> command,
      @Nullable ReportFormat report,
      @Nullable String reportFile,
      boolean canary) {}
}
