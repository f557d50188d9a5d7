package dev.sanityeval.domain.task;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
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
   * @param restored tests that an agent may edit, and that are graded as the task has them
   * @param outdated what the hidden tests supersede, and so is removed before they run
   * @param git whether the workspace is a git repository, with the task's {@code history/}
   * @param inlineTests whether tests inside source files are graded as the task has them
   * @param shared where the folders are that the task has only an id of
   */
  @JsonIgnoreProperties("shared")
  record Tree(
      @Nullable PathPatterns editable,
      PathPatterns protectedFiles,
      PathPatterns restored,
      PathPatterns outdated,
      boolean git,
      boolean inlineTests,
      @Nullable SharedFiles shared)
      implements WorkspaceSpec {
    public static final String WORKSPACE = "workspace";
    public static final String HIDDEN = "hidden";
    public static final String HIDDEN_INLINE = "hidden-inline";
    public static final String HISTORY = "history";

    /** Every file is editable. */
    public static final Tree WITHOUT_RULES =
        new Tree(null, PathPatterns.NONE, PathPatterns.NONE, PathPatterns.NONE, false, false, null);

    static Tree read(TomlSection table, SharedFiles shared) {
      return new Tree(
          table.keys().contains("editable") ? PathPatterns.read(table, "editable") : null,
          PathPatterns.read(table, "protected"),
          PathPatterns.read(table, "restored"),
          PathPatterns.read(table, "outdated"),
          table.flag("git").orElse(false),
          table.flag("inline_tests").orElse(false),
          shared);
    }

    /** Whether grading takes the file at this path from the task. */
    public boolean isTest(String path) {
      return protectedFiles.matches(path) || restored.matches(path);
    }

    /** Whether a change at this path is part of a solution, as far as the patterns go. */
    public boolean mayChange(String path) {
      return !(path + "/").startsWith(TreePatch.LIST + "/")
          && (editable == null || editable.matches(path))
          && !isTest(path);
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
