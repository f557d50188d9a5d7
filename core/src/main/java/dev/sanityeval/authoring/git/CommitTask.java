package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.authoring.git.GitRepository.Commit;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec.Tree;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.tests.TaskValidator;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.tests.TestSuite;
import dev.sanityeval.grading.workspace.EditablePaths;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One commit as a task: its parent is the workspace, its tests are hidden, the rest is the
 * reference.
 *
 * @param changes the paths that the commit adds, edits or deletes
 */
record CommitTask(Commit commit, List<String> changes, RepoTestConfig config, FileRoles roles) {
  private static final int MAX_NAMED = 3;
  private static final Pattern TRAILER =
      Pattern.compile(
          "(?im)^([\\w-]+-by|change-id|reviewed-on|git-svn-id): .*\\n?|^\\(cherry picked from .*\\n?");

  /** The settings files that the commit changes, and that the reference leaves out. */
  List<String> settings() {
    return changes.stream().filter(path -> roles.isSetting(path) && !path.startsWith(".")).toList();
  }

  /**
   * Writes the task and loads it.
   *
   * @throws InputException if a task cannot hold the commit's files
   */
  TaskContent write(GitRepository repository, String slug, TaskDraft draft) throws IOException {
    FileTree parent = repository.files(commit.parents().getFirst(), _ -> true);
    FileTree changed = repository.files(commit.id(), Set.copyOf(changes)::contains);
    draft.describe(description(slug, parent, changed));
    // The prompt is the commit's message, without who signed or reviewed it.
    String message = TRAILER.matcher(commit.message()).replaceAll("").strip();
    draft.write("README.md", FileData.of("# " + message + "\n"));
    draft.write(Tree.WORKSPACE, parent);
    draft.write(Tree.HIDDEN, changed.without(path -> !roles.isTest(path)));

    // The reference holds only changes that would be collected from an agent too.
    TaskContent content = draft.load();
    var editable =
        new EditablePaths(content, (Tree) content.task().workspace(), config.toolchain());
    NavigableSet<String> deleted = new TreeSet<>(changes);
    deleted.removeIf(path -> changed.has(path) || !editable.takes(path));
    TreePatch reference = new TreePatch(changed.without(path -> !editable.takes(path)), deleted);
    if (reference.paths().isEmpty()) {
      throw new InputException(
          "toolchain " + config.toolchain().name() + " counts none of its new files as source");
    }
    draft.write("solution", reference.stored());
    return draft.load();
  }

  private TomlWriter description(String slug, FileTree parent, FileTree changed) {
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
            .put("language", config.toolchain().name());
    config.describe(toml);
    toml.table(Tree.WORKSPACE)
        .put("editable", roles.editable())
        .put("protected", roles.tests(paths));
    return outdated.isEmpty() ? toml : toml.put("outdated", outdated);
  }

  /**
   * Runs {@code task check}, after the checks that only a task from a commit needs.
   *
   * @return the first problem, if there is one
   * @throws EnvironmentException if its set-up fails, or its tests do not pass with the reference
   */
  Optional<String> check(TrialServices services, TaskContent content) throws IOException {
    int repeat = config.options().repeat();
    TestSuite suite;
    try {
      suite = TestSuite.prove(services.grading(), content, config.toolchain());
    } catch (EnvironmentException e) {
      if (e.kind() == FailureKind.UNSOUND_TASK) {
        return Optional.of("its tests pass without its change");
      }
      throw e;
    }
    // A test that lies in the source, or is named after it, would be expected of every agent.
    List<String> missing =
        untouched(suite, TestScope.PUBLIC).tests().stream()
            .filter(test -> test.status() == TestStatus.MISSING)
            .map(TestResult::name)
            .toList();
    if (!missing.isEmpty()) {
      return Optional.of(
          "some tests run only with its own source, so another solution might lack them: "
              + Wording.list(missing, MAX_NAMED));
    }
    // The baseline and the validator each run the parent once more.
    for (int i = 2; i < repeat; i++) {
      if (untouched(suite, TestScope.ALL).score() > 0) {
        return Optional.of("its tests are flaky: they fail without its change only now and then");
      }
    }
    return new TaskValidator(suite).run(repeat).faults().stream().findFirst();
  }

  private static Verdict untouched(TestSuite suite, TestScope scope) throws IOException {
    return suite.grade(suite.task().layout().untouched(), scope, OutputStream.nullOutputStream());
  }
}
