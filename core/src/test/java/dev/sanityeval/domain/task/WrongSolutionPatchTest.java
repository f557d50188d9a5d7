package dev.sanityeval.domain.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrongSolutionPatchTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";
  private static final String DIFF = "diff -ruN solution wrong/a > p || true";
  private static final String GIT = "git -c user.name=a -c user.email=a@example.com ";

  /** The folder wrong/a, which differs from solution/ in each way that a diff can state. */
  private void writeFolder() throws Exception {
    inTask(
        """
        cd solution
        seq 40 > long.sh; printf 'a\\n\\nb' > open.sh; printf 'a\\n' > closed.sh; echo same > same.sh
        printf 'a\\r\\nb\\r\\n' > dos.sh; echo gone > gone.sh; seq 100 200 > old.sh
        printf -- '-- a\\n\\351\\n' > 'thé one.sh.txt'
        cd ..; mkdir wrong; cp -r solution wrong/a; cd wrong/a
        sed -i '2d; 35s/$/x/' long.sh; printf 'a\\n\\nb\\n' > open.sh; printf 'a\\nb' > closed.sh
        printf 'a\\r\\nc\\r\\n' > dos.sh; rm gone.sh; mkdir sub; echo new > sub/new.sh; mv old.sh sub/moved.sh
        printf -- '++ a\\n\\351\\n' > 'thé one.sh.txt'
        """);
  }

  private void inTask(String script) throws Exception {
    project.shell("cd " + TASK + "\n" + script).exits(0);
  }

  private TaskContent load() {
    return TaskContent.load(
        TaskCatalog.load(project.dir.resolve("tasks"), Path::toString).tasks().getFirst());
  }

  /** The task's hash, and each file of wrong solution a. */
  private List<String> loaded() {
    TaskContent content = load();
    assertThat(content.patchProblems()).isEmpty();
    assertThat(content.wrong()).containsOnlyKeys("a");
    List<String> facts = new ArrayList<>(List.of(content.hash()));
    content
        .wrong()
        .values()
        .forEach(tree -> tree.files().forEach((path, data) -> facts.add(describe(path, data))));
    return facts;
  }

  private static String describe(String path, FileData data) {
    return path + " " + data.executable() + " " + HexFormat.of().formatHex(data.bytes());
  }

  private void assertPatchEqualsFolder(String writePatch) throws Exception {
    List<String> folder = loaded();
    inTask(writePatch + "\nrm -r wrong/a; mv p wrong/a.patch");
    assertThat(loaded()).hasSizeGreaterThan(1).isEqualTo(folder);
  }

  /** Edits solution/ in a repository, and puts it back. */
  private static String inRepository(String diff) {
    return """
    git init -q ../..; git add solution; %scommit -qm a
    rm -r solution; cp -r wrong/a solution; git add -A solution
    %s > p; git reset -q --hard
    """
        .formatted(GIT, diff);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        DIFF,
        "TZ=America/Denver " + DIFF,
        "diff -rN -U0 solution wrong/a > p || true",
        "cp -r wrong/a copy; diff -ruN \"$PWD/solution\" copy > p || true",
        "git diff --no-index solution wrong/a > p || true",
        "cp -r wrong/a copy; git diff --no-index solution copy > p || true",
        DIFF + "; sed -i '1i Forgets the sign.\\n' p",
        DIFF + "; sed -i 's/^ $//' p",
        DIFF + "; sed -i 1d p; LC_ALL=C sed -i '1s/^/\\xef\\xbb\\xbf/; s/\\r\\?$/\\r/' p"
      })
  void aPatchGivesTheFilesAndTheHashOfItsFolder(String writePatch) throws Exception {
    writeFolder();
    assertPatchEqualsFolder(writePatch);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git diff --cached",
        "git -C solution diff --cached --relative",
        "git diff --cached --no-prefix --no-renames"
      })
  void gitAlsoStatesModesAndEmptyFiles(String diff) throws Exception {
    writeFolder();
    inTask("touch solution/empty.sh wrong/a/sub/blank.sh; chmod +x wrong/a/same.sh");
    assertPatchEqualsFolder(inRepository(diff));
  }

  private void makeTree() throws Exception {
    inTask(
        """
        mkdir workspace hidden; mv add.sh run.sh public_test.sh workspace; mv hidden_test.sh hidden
        sed -i '/^\\[files/,/^support/c [workspace]' task.toml
        """);
  }

  @Test
  void aWholeTreeTakesAPatchToo() throws Exception {
    makeTree();
    writeFolder();
    inTask("echo 'deleted run.sh' > wrong/a/sanity-changes.txt");
    assertPatchEqualsFolder(DIFF);
  }

  @Test
  void aFixToTheReferenceCarriesOverAndTaskCheckRunsTheResult() throws IOException {
    project.write(
        TASK + "wrong/unsigned.patch",
        """
        --- add.sh
        +++ add.sh
        @@ -2 +2 @@
        -add() { echo $(($1 + $2)); }
        +add() { echo $((${1#-} + $2)); }
        """);
    project.replace(TASK + "solution/add.sh", "add()", "# One\n# Two\nadd()");
    String check = "task check --repeat 1 --json";
    assertThat(project.sanity(check).exits(0).json().at("/0/wrong_solutions").asInt()).isOne();
    project.replace(TASK + "wrong/unsigned.patch", "${1#-}", "0 + $1");
    assertThat(project.sanity(check).exits(1).out()).contains("wrong/unsigned passes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --- a/add.sh;+++ b/add.sh;@@ -1 +1 @@;-other;+x           | 3: the hunk does not match       | Make the patch again
          --- a/sum.sh;+++ b/sum.sh;@@ -1 +1 @@;-other;+x           | 1: changes sum.sh, which is not  | Make the patch again
          --- /dev/null;+++ b/add.sh;@@ -0,0 +1 @@;+x               | 1: adds add.sh                   | Make the patch again
          --- /dev/null;+++ b/add.sh/x;@@ -0,0 +1 @@;+x             | 1: adds add.sh/x                 | Make the patch again
          --- /dev/null;+++ b/../x;@@ -0,0 +1 @@;+x                 | 1: ../x is outside solution/     | only name files below
          --- /dev/null;+++ solution/../x;@@ -0,0 +1 @@;+x          | 1: solution/../x is outside      | only name files below
          Why;--- /dev/null;+++ /x;@@ -0,0 +1 @@;+x                 | 2: /x is outside solution/       | only name files below
          --- /dev/null;+++ b/x;@@ -0,0 +1,3 @@;+x                  | 3: the hunk does not have        | diff -ruN
          --- /dev/null;+++ b/x;@@ -0,0 +1 @@;+x;+y                 | 5: is not counted                | diff -ruN
          --- /dev/null;+++ b/x;@@ one @@;+x                        | 3: must be a line such as        | diff -ruN
          --- a/add.sh;+++ /dev/null;@@ -1 +0,0 @@;-# marker-of-the-reference | 1: deletes a file that has more | Make the patch again
          Only in wrong/a: x                                        | 1: names a file without          | diff -ruN
          diff --git a/x b/x;new file mode 120000                   | 2: changes a link                | as a folder
          diff --git a/x b/x;Binary files a/x and b/x differ        | 2: changes a binary file         | as a folder
          Some notes                                                | 1: holds no unified diff         | diff -ruN
          """)
  void aBadPatchIsAProblemWithItsLineAndAFix(String patch, String problem, String fix)
      throws IOException {
    project.write(TASK + "wrong/a.patch", patch.replace(';', '\n') + "\n");
    assertThat(load().patchProblems())
        .singleElement()
        .asString()
        .contains("shell/add: wrong/a.patch:" + problem, fix);
  }

  @Test
  void aPatchThatDoesNotApplyIsHashedAsAPlainFileAndFailsOnlyTaskCheck() throws Exception {
    project.write(TASK + "wrong/a.patch", "--- add.sh\n+++ add.sh\n@@ -1 +1 @@\n-other\n+x\n");
    FileTree sources = TaskContent.sources(load().task());
    assertThat(sources.paths())
        .contains("wrong/a.patch")
        .noneMatch(path -> path.startsWith("wrong/a/"));
    assertThat(load().hash()).isEqualTo(sources.hash());
    project.eval("reference", "").exits(0);
    assertThat(project.sanity("task check --repeat 1").exits(1).out())
        .contains("wrong/a.patch:3: the hunk does not match", "Make the patch again");
  }

  @Test
  void aPatchThatAWholeTreeCannotTakeStaysOutOfItsHash() throws Exception {
    makeTree();
    String hash = load().hash();
    project.write(
        TASK + "wrong/a.patch",
        "--- /dev/null\n+++ sanity-changes.txt\n@@ -0,0 +1 @@\n+deleted x\n");
    project.write(TASK + "wrong/b.patch", "Some notes\n");
    assertThat(load().patchProblems()).hasSize(2);
    assertThat(load().hash()).isEqualTo(hash);
  }

  @Test
  void aPatchAndAFolderCannotShareAName() throws Exception {
    writeFolder();
    inTask(DIFF + "; mv p wrong/a.patch");
    assertThat(load().patchProblems())
        .singleElement()
        .asString()
        .contains("wrong/a.patch has the same name as the folder wrong/a/", "Delete or rename");
  }
}
