package dev.sanityeval.importer;

import dev.sanityeval.grade.Reach;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.Catalog;
import dev.sanityeval.task.Patch;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.task.TreeRules;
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
  private final Recipe recipe;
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
      Recipe recipe,
      FileRoles roles,
      String slug)
      throws IOException {
    this.commit = commit;
    this.changes = changes;
    this.recipe = recipe;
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
    write(draft, TreeRules.WORKSPACE, parent);
    write(draft, TreeRules.HIDDEN, changed.without(path -> !roles.isTest(path)));
    Task task = Catalog.load(draft.tasksDir(), _ -> draft.id()).tasks().getFirst();

    // The reference is only what an agent could hand in as well.
    Reach reach = new Reach(TaskContent.load(task), recipe.toolchain());
    NavigableSet<String> deleted = new TreeSet<>(changes);
    deleted.removeIf(path -> changed.has(path) || !reach.takes(path));
    Patch reference = new Patch(changed.without(path -> !reach.takes(path)), deleted);
    if (reference.paths().isEmpty()) {
      throw new InputException(
          "toolchain %s takes none of its new files for source"
              .formatted(recipe.toolchain().name()));
    }
    write(draft, "solution", reference.stored());
    return TaskContent.load(task);
  }

  private TomlText description() {
    List<String> paths = Stream.concat(parent.paths().stream(), changes.stream()).toList();
    List<String> outdated =
        changes.stream()
            .filter(path -> roles.isTest(path) && !changed.has(path))
            .map(FileRoles::patternOf)
            .toList();
    TomlText toml =
        new TomlText()
            .comment("From commit " + commit.id() + ", whose parent is the workspace.")
            .put("slug", slug)
            .put("name", commit.subject().isEmpty() ? slug : Wording.shorten(commit.subject(), 100))
            .put("language", recipe.toolchain().name());
    recipe
        .describe(toml)
        .table(TreeRules.WORKSPACE)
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
