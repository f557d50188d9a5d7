package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.errors.Problems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code task from-git} was asked for. What was not given is null or empty.
 *
 * @param test the test command, as a shell would read it
 * @param testFiles patterns in place of the usual ones
 * @param rewrite the model that writes the prompts
 */
public record GitOptions(
    Path repository,
    Path output,
    String test,
    @Nullable String language,
    @Nullable String report,
    @Nullable String reportFile,
    List<String> testFiles,
    @Nullable String setup,
    List<String> setupOutputs,
    @Nullable Integer testSeconds,
    String range,
    int limit,
    int repeat,
    @Nullable String rewrite) {

  void check(Problems problems) {
    if (test.isBlank()) {
      problems.add(
          "--test", "is empty. Give the command that runs the tests, such as \"npm test\".");
    }
    if (Files.exists(output) && !Files.isDirectory(output)) {
      problems.add("--output", output + " is a file. Name a folder.");
    }
    if (setup == null && !setupOutputs.isEmpty()) {
      problems.add("--setup-output", "names what --setup leaves. Give that command too.");
    }
    Stream.concat(setupOutputs.stream(), Stream.ofNullable(reportFile))
        .forEach(path -> problems.attempt(() -> SourceFolder.inside(path)));
    try {
      PathPatterns _ = new PathPatterns(testFiles);
    } catch (IllegalArgumentException e) {
      problems.add("--test-files", requireNonNull(e.getMessage()));
    }
    requirePositive("--limit", limit, problems);
    requirePositive("--repeat", repeat, problems);
    requirePositive("--test-timeout", requireNonNullElse(testSeconds, 1), problems);
  }

  private static void requirePositive(String flag, int value, Problems problems) {
    if (value < 1) {
      problems.add(flag, "must be 1 or more.");
    }
  }
}
