package dev.sanityeval.environment.toolchain;

import dev.sanityeval.support.io.FileOps;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;

/**
 * The {@code [solution]} table of a toolchain file. Paths are relative to the workspace.
 *
 * @param hooks files that are not code, and that the test runner loads unasked
 */
public record SourceRules(
    List<PathMatcher> include,
    List<PathMatcher> exclude,
    List<PathMatcher> except,
    List<PathMatcher> hooks,
    List<Advice> advice) {
  /**
   * A line for the prompt of each task that protects a file which {@code whenProtected} matches.
   */
  public record Advice(List<PathMatcher> whenProtected, String text) {
    public boolean appliesTo(Path protectedFile) {
      return matches(whenProtected, protectedFile);
    }
  }

  /** Whether a file or folder is a test, a runner hook, a build file or build output. */
  public boolean isTestOrBuildFile(Path path) {
    return matches(exclude, path) && !matches(except, path);
  }

  /** Whether a file or folder holds no source. It may still be data, if it is only a dot-file. */
  public boolean excludes(Path path) {
    return FileOps.name(path).startsWith(".") || isTestOrBuildFile(path);
  }

  public boolean isHook(Path path) {
    return matches(hooks, path);
  }

  /** Whether a file is in the language at all, as tests are too. */
  public boolean isCode(Path file) {
    return matches(include, file);
  }

  public boolean isSource(Path file) {
    return isCode(file) && !excludes(file);
  }

  private static boolean matches(List<PathMatcher> globs, Path path) {
    return globs.stream().anyMatch(glob -> glob.matches(path));
  }
}
