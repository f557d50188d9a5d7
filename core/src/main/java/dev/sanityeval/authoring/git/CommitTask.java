package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.grading.workspace.EditablePaths;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One commit as a task: its parent is the workspace, its tests are hidden, the rest is the
 * reference.
 */
final class CommitTask {
  private static final Pattern TRAILER =
      Pattern.compile(
          "(?im)^([\\w-]+-by|change-id|reviewed-on|git-svn-id): .*\\n?|^\\(cherry picked from .*\\n?");

  private final GitRepository.Commit commit;
  private final RepoTestConfig testConfig;
  private final FileRoles roles;
  private final String slug;
  private final List<String> changes;
  private final FileTree parent;
  private final FileTree changed;

  /**
   * @param changes the paths that the commit adds, edits or deletes
   * @throws InputException if a task cannot hold its files
   */
  CommitTask(
      GitRepository repository,
      GitRepository.Commit commit,
      List<String> changes,
      RepoTestConfig testConfig,
      FileRoles roles,
      String slug)
      throws IOException {
    this.commit = commit;
    this.changes = changes;
    this.testConfig = testConfig;
    this.roles = roles;
    this.slug = slug;
    parent = repository.files(commit.parents().getFirst(), _ -> true);
    changed = repository.files(commit.id(), Set.copyOf(changes)::contains);
  }

  /** The commit's message as a prompt, without who signed or reviewed it. */
  String statement() {
    return "# " + TRAILER.matcher(commit.message()).replaceAll("").strip() + "\n";
  }

  /** Those that the commit changes and that the reference leaves as they were. */
  List<String> settings() {
    return changes.stream().filter(path -> roles.isSetting(path) && !path.startsWith(".")).toList();
  }

  /** Writes all of the task, and loads it as any other. */
  TaskContent write(TaskDraft draft) throws IOException {
    draft.describe(description());
    draft.write("README.md", FileData.of(statement()));
    write(draft, WorkspaceSpec.Tree.WORKSPACE, parent);
    write(draft, WorkspaceSpec.Tree.HIDDEN, changed.without(path -> !roles.isTest(path)));
    Task task = TaskCatalog.load(draft.tasksDir(), _ -> draft.id()).tasks().getFirst();

    // The reference is only what an agent could hand in as well.
    EditablePaths editablePaths =
        new EditablePaths(
            TaskContent.load(task), (WorkspaceSpec.Tree) task.workspace(), testConfig.toolchain());
    NavigableSet<String> deleted = new TreeSet<>(changes);
    deleted.removeIf(path -> changed.has(path) || !editablePaths.takes(path));
    TreePatch reference =
        new TreePatch(changed.without(path -> !editablePaths.takes(path)), deleted);
    if (reference.paths().isEmpty()) {
      throw new InputException(
          "toolchain %s takes none of its new files for source"
              .formatted(testConfig.toolchain().name()));
    }
    write(draft, "solution", reference.stored());
    return TaskContent.load(task);
  }

  private TomlWriter description() {
    List<String> paths = Stream.concat(parent.paths().stream(), changes.stream()).toList();
    List<String> outdated =
        changes.stream()
            .filter(path -> roles.isTest(path) && !changed.has(path))
            .map(FileRoles::patternOf)
            .toList();
    TomlWriter toml =
        new TomlWriter()
            .comment("From commit " + commit.id() + ", whose parent is the workspace.")
            .put("slug", slug)
            .put("name", commit.subject().isEmpty() ? slug : Wording.shorten(commit.subject(), 100))
            .put("language", testConfig.toolchain().name());
    testConfig
        .describe(toml)
        .table(WorkspaceSpec.Tree.WORKSPACE)
        .put("editable", roles.editable())
        .put("protected", roles.tests(paths));
    return outdated.isEmpty() ? toml : toml.put("outdated", outdated);
  }

  private static void write(TaskDraft draft, String folder, FileTree files) throws IOException {
    Files.createDirectories(draft.folder().resolve(folder));
    for (Map.Entry<String, FileData> file : files.files().entrySet()) {
      if (file.getValue().isLink()) {
        draft.link(folder, file.getKey(), file.getValue().text());
      } else {
        draft.write(folder + "/" + file.getKey(), file.getValue());
      }
    }
  }
}
