package dev.sanityeval.domain.task;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [workspace]} table of a task whose workspace is a whole tree.
 *
 * @param editable null for every file that is not protected, and new source files
 * @param outdated what the hidden tests supersede, and so is taken out before they run
 */
public record TreeRules(
    @Nullable PathPatterns editable, PathPatterns protectedFiles, PathPatterns outdated) {
  public static final String WORKSPACE = "workspace";
  public static final String HIDDEN = "hidden";

  static TreeRules read(TomlSection table) {
    return new TreeRules(
        table.keys().contains("editable") ? patterns(table, "editable") : null,
        patterns(table, "protected"),
        patterns(table, "outdated"));
  }

  private static PathPatterns patterns(TomlSection table, String key) {
    try {
      return new PathPatterns(table.texts(key));
    } catch (IllegalArgumentException e) {
      table.problem(key, requireNonNull(e.getMessage()));
      return new PathPatterns(List.of());
    }
  }

  /** Whether a change at this path is part of a solution, as far as the patterns go. */
  public boolean mayChange(String path) {
    return !(path + "/").startsWith(TreePatch.LIST + "/")
        && (editable == null || editable.matches(path))
        && !protectedFiles.matches(path);
  }

  /** Whether {@code editable} has this very path, which makes it editable whatever its kind. */
  public boolean names(String path) {
    return editable != null
        && Stream.of("", "/", "./").anyMatch(start -> editable.texts().contains(start + path));
  }

  /** Whether {@code editable} has the very path of something below this folder. */
  public boolean namesBelow(String folder) {
    return editable != null
        && editable.texts().stream()
            .anyMatch(text -> text.replaceFirst("^\\.?/", "").startsWith(folder + "/"));
  }
}
