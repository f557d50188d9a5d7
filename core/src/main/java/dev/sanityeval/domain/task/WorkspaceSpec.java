package dev.sanityeval.domain.task;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which files an agent starts with, and which of them it may change. */
public sealed interface WorkspaceSpec {
  /** The {@code [files]} table: paths in the task's folder. */
  record Listed(List<String> stub, List<String> test, List<String> hiddenTest, List<String> support)
      implements WorkspaceSpec {}

  /**
   * The {@code [workspace]} table: the workspace is a whole tree, such as a repository.
   *
   * @param editable null for every file that is not protected, and new source files
   * @param outdated what the hidden tests supersede, and so is removed before they run
   */
  record Tree(@Nullable PathPatterns editable, PathPatterns protectedFiles, PathPatterns outdated)
      implements WorkspaceSpec {
    public static final String WORKSPACE = "workspace";
    public static final String HIDDEN = "hidden";

    static Tree read(TomlSection table) {
      return new Tree(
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

    /** Whether {@code editable} lists this exact path, which makes a file of any type editable. */
    public boolean names(String path) {
      return editable != null
          && Stream.of("", "/", "./").anyMatch(start -> editable.texts().contains(start + path));
    }

    /** Whether {@code editable} lists the exact path of something below this folder. */
    public boolean namesBelow(String folder) {
      return editable != null
          && editable.texts().stream()
              .anyMatch(text -> text.replaceFirst("^\\.?/", "").startsWith(folder + "/"));
    }
  }

  /** The agent works on the file system of the task's own container. */
  record InContainer() implements WorkspaceSpec {}
}
