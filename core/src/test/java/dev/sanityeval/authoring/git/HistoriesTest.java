package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.TestRepository;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Histories as teams have them, and the repository that an agent gets from one. */
@Tag("slow")
class HistoriesTest extends ProjectTest {
  private TestRepository calc;

  @BeforeEach
  void startRepository() throws Exception {
    calc = TestRepository.calculator(project);
  }

  private String addFunction(String name) throws Exception {
    calc.append("lib.sh", name + "() { echo of-" + name + "; }\n");
    calc.write("tests/" + name + ".sh", "check %1$s %1$s\n".formatted(name));
    return calc.commit("Add the function " + name + " to the library", "");
  }

  private JsonNode fromGit(String flags) {
    return project
        .sanity(
            "task from-git calc --test ./run.sh --report tap -o tasks --repeat 1 --json " + flags)
        .exits(0)
        .json();
  }

  private static List<String> tasksIn(JsonNode outcomes) {
    return outcomes
        .valueStream()
        .flatMap(one -> one.path("task").stringValueOpt().stream())
        .toList();
  }

  private String inWorkspaceOf(String task, String script) throws Exception {
    FileOps.delete(project.dir.resolve("work"));
    project.sanity("--tasks-dir tasks init " + task + " -o work").exits(0);
    return project.shell("cd work\n" + script).exits(0).out().strip();
  }

  @Test
  void aPullRequestIsOneTaskAndAChangeThatLandsAgainIsNone() throws Exception {
    calc.sh("git checkout -qb feature");
    calc.commit("Start on the function twice", "echo 'twice() { echo 2; }' > twice.sh");
    calc.commit("Test it", "echo \"check twice '. ./twice.sh; twice'\" > tests/twice.sh");
    calc.sh("git checkout -q main");
    String picked = addFunction("first");
    calc.sh(
        "git merge -q --no-ff feature -m 'Merge pull request #7 from a/feature' -m 'Double a number on request'");
    String merge = calc.sh("git rev-parse --short=8 HEAD");
    calc.sh("git revert --no-edit %1$s; git cherry-pick %1$s".formatted(picked));

    JsonNode outcomes = fromGit("--parallel 2");

    assertThat(tasksIn(outcomes)).containsExactly("shell/calc-" + merge, "shell/calc-" + picked);
    assertThat(outcomes.findValuesAsString("kind")).startsWith("in_history");
    assertThat(project.read("tasks/shell/calc-" + merge + "/README.md"))
        .startsWith("# Double a number on request\n\nStart on the function twice\n\nTest it\n");
  }

  @Test
  void theChangesOfAMergedReleaseBranchAreTasksAndNoneIsUsedTwice() throws Exception {
    calc.sh("git checkout -qb stable");
    String first = addFunction("first");
    String second = addFunction("second");
    calc.sh(
        "git checkout -q main; git cherry-pick -x "
            + first
            + "; git merge -q -X theirs --no-ff stable -m \"Merge branch 'stable'\"");
    JsonNode outcomes = fromGit("");
    assertThat(tasksIn(outcomes)).containsExactly("shell/calc-" + second, "shell/calc-" + first);
    assertThat(outcomes.findValuesAsString("kind")).contains("repeated");
  }

  @Test
  void aRebasedPullRequestIsOneTaskWithItsTextAndItsIssue() throws Exception {
    addFunction("first");
    String last = addFunction("second");
    project.write(
        "prs.json",
        """
        \uFEFF[{"number": 9, "title": "Two more functions", "mergeCommit": {"oid": "%s"},
          "body": "<!-- template -->Both print a word.\\r\\n- [x] I ran the tests\\r\\nFixes #4",
          "commits": [{"messageHeadline": "Add the function first…"}, {"messageHeadline": "Add the function second"}]}]
        """
            .formatted(calc.sh("git rev-parse HEAD")));
    project.write(
        "issues.json", "[{\"number\": 4, \"title\": \"Too few\", \"body\": \"We need more.\"}]");

    assertThat(tasksIn(fromGit("--pull-requests prs.json --pull-requests issues.json")))
        .containsExactly("shell/calc-" + last);
    assertThat(project.read("tasks/shell/calc-" + last + "/README.md"))
        .startsWith(
            "# Two more functions\n\nBoth print a word.\nFixes #4\n\n## Issue: Too few\n\nWe need more.\n")
        .contains("`first`, `second`");
  }

  @Test
  void theWorkspaceIsACleanRepositoryWithNothingLaterInAnyObject() throws Exception {
    calc.sh("for n in $(seq 20); do git commit -q --allow-empty -m $n; done; git tag -a v1 -m v1");
    String parent = calc.sh("git rev-parse HEAD");
    String older = addFunction("first");
    addFunction("second");
    calc.sh("git tag v2; git gc -q");
    fromGit("");

    String task = "shell/calc-" + older;
    assertThat(
            inWorkspaceOf(
                task,
                "git fsck --strict --no-dangling; git status --porcelain; git rev-parse HEAD; git tag; git rev-list --count --all"))
        .isEqualTo(parent + "\nv1\n21");
    assertThat(inWorkspaceOf(task, "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'"))
        .contains("add()")
        .doesNotContain("first", "second");
  }

  @Test
  void aFolderOfARepositoryGetsOneCommitAndNothingOfItsNeighbours() throws Exception {
    project.write("secret.txt", "of a neighbour");
    project
        .shell("rm -rf calc/.git; git init -q; git add calc secret.txt; git commit -qm Start")
        .exits(0);
    String task = "shell/calc-" + addFunction("first");
    fromGit("");
    assertThat(
            inWorkspaceOf(
                task, "git status --porcelain; git rev-list --count HEAD; git ls-files lib.sh"))
        .isEqualTo("1\nlib.sh");
    assertThat(inWorkspaceOf(task, "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'"))
        .doesNotContain("neighbour", "of-first");
  }

  @Test
  void theWorkspaceHasTheBytesOfACloneAndMissingContentIsNamed() throws Exception {
    TestRepository library = TestRepository.in(project, "library");
    library.commit("Start", "echo inner > inner.txt");
    String pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 4\n";
    calc.write("here.bin", pointer.formatted("a".repeat(64)));
    calc.write("gone.bin", pointer.formatted("b".repeat(64)));
    calc.write(".git/lfs/objects/aa/aa/" + "a".repeat(64), "big\n");
    calc.write(".gitattributes", "*.bat text eol=crlf\n");
    calc.commit(
        "Add files",
        "echo > \"$(printf 'Icon\\r')\"; echo dos > run.bat; git -c protocol.file.allow=always submodule -q add ../library vendor/library");
    String task = "shell/calc-" + addFunction("first");

    assertThat(fromGit("").at("/0/notes").toString())
        .contains("the LFS content of gone.bin")
        .doesNotContain("here.bin");
    assertThat(
            inWorkspaceOf(
                task, "git status --porcelain; cat run.bat here.bin vendor/library/inner.txt"))
        .isEqualTo("dos\r\nbig\ninner");
  }

  @Test
  void tasksShareTheirFilesAndSayWhenThoseAreMissing() throws Exception {
    calc.commit("Add data", "head -c 300000 /dev/urandom > data.bin");
    for (String name : List.of("first", "second", "third")) {
      addFunction(name);
    }
    String task = tasksIn(fromGit("--parallel 3")).getFirst();

    // Once as a file, and once in the history.
    assertThat(
            FileOps.filesBelow(project.dir.resolve("tasks")).values().stream()
                .filter(file -> file.toFile().length() > 200_000))
        .hasSize(2);
    FileOps.delete(project.dir.resolve("tasks/shared-files"));
    assertThat(project.sanity("--tasks-dir tasks init " + task + " -o work").exits(2).err())
        .contains("workspace.id needs shared-files/", "Copy shared-files/ along");
  }
}
