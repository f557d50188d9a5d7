package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.project.ProjectOptions;
import dev.sanityeval.authoring.project.ProjectSetup;
import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code task from-git} was asked for. What was not given is null or empty.
 *
 * @param testFiles patterns in place of the usual ones
 * @param rewrite the model that writes the prompts
 */
public record GitOptions(
    Path repository,
    Path output,
    ProjectOptions project,
    List<String> testFiles,
    @Nullable Integer testSeconds,
    String range,
    int limit,
    int repeat,
    int parallel,
    List<Path> pullRequests,
    boolean keepUnclear,
    @Nullable String rewrite) {

  void check(Problems problems) {
    if (project.test() != null && project.test().isBlank()) {
      problems.add(
          "--test", "is empty. Give the command that runs the tests, such as \"npm test\".");
    }
    if (Files.exists(output) && !Files.isDirectory(output)) {
      problems.add("--output", output + " is a file. Name a folder.");
    }
    if (project.setup() == null && !project.setupOutputs().isEmpty()) {
      problems.add("--setup-output", "names what --setup leaves. Give that command too.");
    }
    Stream.concat(project.setupOutputs().stream(), Stream.ofNullable(project.reportFile()))
        .forEach(path -> problems.attempt(() -> SourceFolder.inside(path)));
    try {
      PathPatterns _ = new PathPatterns(testFiles);
    } catch (IllegalArgumentException e) {
      problems.add("--test-files", requireNonNull(e.getMessage()));
    }
    requirePositive("--limit", limit, problems);
    requirePositive("--repeat", repeat, problems);
    requirePositive("--parallel", parallel, problems);
    requirePositive("--test-timeout", requireNonNullElse(testSeconds, 1), problems);
  }

  private static void requirePositive(String flag, int value, Problems problems) {
    if (value < 1) {
      problems.add(flag, "must be 1 or more.");
    }
  }

  /** The repository's name, reduced to what a slug can hold. */
  String name() {
    String folder = repository.toString().replaceFirst("/?\\.git$", "");
    String name =
        Normalizer.normalize(FileOps.name(Path.of(folder)), Normalizer.Form.NFD)
            .toLowerCase(Locale.ROOT)
            .replaceAll("\\p{M}", "")
            .replaceAll("[^a-z0-9]+", "-")
            .replaceAll("(?<=^.{40}).*", "")
            .replaceAll("^-|-$", "");
    return name.isEmpty() ? "commit" : name;
  }

  FileRoles rolesIn(FileTree files, ProjectSetup setup) {
    return new FileRoles(testFiles, setup.commandLine(), setup::isManifest, files.paths());
  }
}
