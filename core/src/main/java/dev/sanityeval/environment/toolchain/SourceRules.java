package dev.sanityeval.environment.toolchain;

import dev.sanityeval.support.io.FileOps;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;

/** Which new files count as part of a solution. Paths are relative to the workspace. */
public record SourceRules(
    List<PathMatcher> include, List<PathMatcher> exclude, List<PathMatcher> except) {
  /** Whether a file or folder is a test, a runner hook, a build file or build output. */
  public boolean excludes(Path path) {
    return FileOps.name(path).startsWith(".") || (matches(exclude, path) && !matches(except, path));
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
