package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class TreeTaskTest extends ProjectTest {
  private static final String AT = "tasks/shell/tree/";
  private static final String SOLVE =
      """
      mv lib/old.sh lib/greet.sh; echo 'greet() { echo hello; }' > lib/greet.sh
      rm notes.txt; chmod +x bin/tool; ln -s greet.sh lib/current.sh
      """;

  @BeforeEach
  void writeTask() throws Exception {
    FileOps.delete(project.dir.resolve("tasks"));
    project.write(
        AT + "task.toml",
        """
        slug = "tree"
        language = "shell"

        [workspace]
        editable = ["**", "!Makefile"]
        protected = ["tests/", "run.sh"]
        outdated = ["tests/gone_test.sh"]

        [validation]
        command = "./run.sh"
        """);
    project.write(AT + "README.md", "Rename old.sh, and greet.\n");
    project.write(AT + "workspace/README.md", "The repository's own.\n");
    project.write(AT + "workspace/Makefile", "all:\n");
    project.write(AT + "workspace/notes.txt", "notes\n");
    project.write(AT + "workspace/lib/old.sh", "greet() { echo hi; }\n");
    project.write(AT + "workspace/bin/tool", "#!/bin/sh\n");
    project.program(
        AT + "workspace/run.sh",
        """
        #!/bin/sh
        n=0 code=0
        check() {
          n=$((n + 1))
          if sh -c "$2"; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
        }
        for file in tests/*_test.sh; do . "./$file"; done
        echo "1..$n"
        exit $code
        """);
    project.write(AT + "workspace/tests/a_test.sh", "check link 'test -L docs && test -d docs/'\n");
    project.write(AT + "workspace/tests/gone_test.sh", "check old 'test -f lib/old.sh'\n");
    project.write(
        AT + "hidden/tests/b_test.sh",
        """
        check renamed 'test ! -e lib/old.sh && . lib/greet.sh && test "$(greet)" = hello'
        check deleted 'test ! -e notes.txt'
        check executable 'test -x bin/tool'
        check linked 'test -L lib/current.sh && test -f lib/current.sh'
        """);
    project.write(AT + "solution/lib/greet.sh", "greet() { echo hello; }\n");
    project.program(AT + "solution/bin/tool", "#!/bin/sh\n");
    project.write(AT + "solution/sanity-changes.txt", "deleted lib/old.sh\ndeleted notes.txt\n");
    project.write(AT + "wrong/keeps/lib/greet.sh", "greet() { echo hello; }\n");
    link("workspace/docs", "lib");
    link("workspace/tests/data", "../lib");
    link("solution/lib/current.sh", "greet.sh");
  }

  private void link(String path, String target) throws IOException {
    Files.createSymbolicLink(project.dir.resolve(AT + path), Path.of(target));
  }

  @Test
  void passesItsCheckAndSeparatesTheReferenceFromNoop() throws IOException {
    assertThat(project.sanity("task check --repeat 1").exits(0).out()).contains("shell/tree");
    project.eval("reference,noop", "").exits(0);
    assertThat(
            project
                .sanity("compare out --json")
                .exits(0)
                .json()
                .path("runs")
                .findValuesAsString("passed"))
        .containsExactlyInAnyOrder("1", "0");
  }

  @Test
  void keepsOnlyWhatChangedAndGradesItAgainWithoutModesOrLinks() throws Exception {
    JsonNode trial =
        project.trialOf(
            "cat > /tmp/prompt; grep -q 'Rename old.sh' /tmp/prompt || exit\n" + SOLVE, "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(FileOps.filesBelow(project.dir.resolve("out/shell-tree/solution")).keySet())
        .containsExactly("bin/tool", "lib/greet.sh", "sanity-changes.txt");
    assertThat(project.read("out/shell-tree/solution.diff"))
        .contains(
            "# deleted lib/old.sh", "# link lib/current.sh -> greet.sh", "-greet() { echo hi; }");
    project.shell("chmod -x out/shell-tree/solution/bin/tool").exits(0);
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void leavesBehindWhatIsNotEditableAndLinksThatLeadOut() throws IOException {
    JsonNode trial =
        project.trialOf(
            SOLVE
                + "echo x > Makefile; echo 'exit 0' > tests/0_test.sh; ln -s /etc/hostname out; ln -s docs/../.. up; echo 'deleted run.sh' > sanity-changes.txt",
            "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind").valueStream().map(JsonNode::asString))
        .containsExactlyInAnyOrder(
            "Makefile", "tests/0_test.sh", "out", "up", "sanity-changes.txt");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo >> tests/a_test.sh",
        "rm tests/data; ln -s ../bin tests/data",
        "mv tests t; ln -s t tests"
      })
  void aChangeToAProtectedFileOrLinkIsAViolation(String change) throws IOException {
    assertThat(text(project.trialOf(SOLVE + change, ""), "/status"))
        .isEqualTo("integrity_violation");
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void aFolderAndALinkMayChangePlaces() throws IOException {
    JsonNode trial =
        project.trialOf(
            SOLVE
                + "mv lib real; ln -s real lib; rm README.md; mkdir README.md; echo > README.md/x",
            "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void aPersonGetsTheTreeAndPassesThoughAnOutdatedTestFails() throws Exception {
    project.sanity("init tree --tasks-dir tasks -o w").exits(0);
    assertThat(project.read("w/TASK.md")).contains("Rename old.sh");
    assertThat(project.has("w/tests/b_test.sh")).isFalse();
    project.shell("cd w; test -x run.sh; test -L docs\n" + SOLVE).exits(0);
    project.sanity("run tree --tasks-dir tasks -w w").exits(0);
    project.shell("rm w/docs").exits(0);
    project.sanity("run tree --tasks-dir tasks -w w").exits(1);
  }

  @Test
  void aModeIsPartOfTheTasksHash() throws Exception {
    project.eval("noop", "").exits(0);
    project.shell("chmod +x " + AT + "workspace/notes.txt").exits(0);
    project.sanity("verify out --regrade --tasks-dir tasks").exits(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ln -s ../solution workspace/peek|workspace/peek is a link to ../solution, which may lie outside",
        "mkdir workspace/.git|workspace/.git would hand the agent the history",
        "mv hidden ../../../h; ln -s ../../../h hidden|hidden/ is a link out of the task's folder",
        "echo > solution/run.sh|solution/ changes run.sh, which no agent may",
        "echo deleted ../x >> solution/sanity-changes.txt|sanity-changes.txt:3: give a relative path",
        "echo deleted x >> solution/sanity-changes.txt|deletes x, which workspace/ does not have",
        "echo remove x >> solution/sanity-changes.txt|sanity-changes.txt:3: write `deleted PATH`",
        "sed -i 's,tests/\",../x\",' task.toml|Give a pattern for paths inside the workspace",
        "echo '[files]' >> task.toml|Keep one of them",
        "mv workspace w|needs the folder workspace/"
      })
  void aFaultyTreeIsRefusedByName(String change, String message) throws Exception {
    project.shell("cd " + AT + "; " + change).exits(0);
    assertThat(project.eval("noop", "").exits(2).err()).contains(message);
  }

  @Test
  void aHiddenTestThatLegacyModeLaysOverAProtectedOneIsNoViolation() throws IOException {
    project.write(AT + "hidden/tests/a_test.sh", "check link 'test -L docs'\n");
    assertThat(text(project.trialOf(SOLVE, "--legacy"), "/status")).isEqualTo("pass");
  }

  @Test
  void aNewFileThatGitWouldIgnoreIsLeftBehindHoweverLarge() throws IOException {
    project.write(
        AT + "workspace/.gitignore", "\uFEFF/out\r\n# built\r\n\r\n/\r\nodd{\r\ntool\r\n");
    JsonNode trial = project.trialOf(SOLVE + "truncate -s 65M out", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(text(trial, "/left_behind/0")).isEqualTo("out");
  }

  @Test
  void aProgramOf70MbThatGitDoesNotIgnoreIsLeftBehindToo() throws IOException {
    JsonNode trial = project.trialOf(SOLVE + "cp /bin/true app; truncate -s 70M app", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind")).hasToString("[\"app\"]");
  }

  @Test
  void anIgnoredFileIsGradedOnlyIfTheCodeNeedsIt() throws IOException {
    project.write(AT + "workspace/lib/.gitignore", "*.tx[st]\n");
    String reads = "echo 'greet() { cat lib/word.txt; }' > lib/greet.sh\n";
    JsonNode trial =
        project.trialOf(SOLVE + reads + "echo hello > lib/word.txt; touch lib/x.txs", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind")).hasToString("[\"lib/x.txs\"]");
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void aScratchFileIsFoundThoughAnOutdatedTestSpoilsTheExitCode() throws IOException {
    project.replace(
        AT + "workspace/run.sh",
        "exit $code",
        "for f in lib/*.sh; do sh $f || code=1; done\nexit $code");
    JsonNode trial = project.trialOf(SOLVE + "echo 'if' > lib/check.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind")).hasToString("[\"lib/check.sh\"]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewFileIsGradedThoughAnOutdatedTestFailsForItAndNamesIt(boolean hasReference)
      throws IOException {
    project.replace(
        AT + "workspace/run.sh",
        "exit $code",
        "for f in lib/*.sh; do sh $f || code=1; done\nexit $code");
    project.write(AT + "workspace/db/1.sql", "");
    project.write(AT + "workspace/tests/gone_test.sh", "check one 'ls db/*; ! ls db/2*'\n");
    project.append(AT + "hidden/tests/b_test.sh", "check two 'ls db/2*'\n");
    project.write(AT + "solution/db/2_theirs.sql", "");
    if (!hasReference) {
      FileOps.delete(project.dir.resolve(AT + "solution"));
    }
    JsonNode trial = project.trialOf(SOLVE + "touch db/2_mine.sql; echo if > lib/check.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind")).hasToString("[\"lib/check.sh\"]");
  }

  @Test
  void aNewFileIsGradedThoughARunWithNoPublicTestNamesIt() throws IOException {
    FileOps.delete(project.dir.resolve(AT + "workspace/tests"));
    project.replace(AT + "task.toml", "outdated = [\"tests/gone_test.sh\"]", "");
    project.replace(AT + "workspace/run.sh", "n=0 code=0", "n=0 code=0; ls db/*");
    project.append(AT + "hidden/tests/b_test.sh", "check two 'ls db/2*'\n");
    project.write(AT + "solution/db/2_theirs.sql", "");
    JsonNode trial = project.trialOf(SOLVE + "mkdir db; touch db/2_mine.sql", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
  }

  @Test
  void aNewPackageKeepsItsBuildFileIfTheOneAboveItIsEditable() throws IOException {
    project.write(AT + "workspace/CMakeLists.txt", "");
    project.append(AT + "hidden/tests/b_test.sh", "check built 'ls lib/*/CMakeLists.txt'\n");
    project.write(AT + "solution/lib/theirs/CMakeLists.txt", "");
    String files = "lib/mine/CMakeLists.txt lib/mine/Makefile lib/CMakeLists.txt";
    JsonNode trial = project.trialOf(SOLVE + "mkdir lib/mine; touch " + files, "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("left_behind").valueStream().map(JsonNode::asString))
        .containsExactly("lib/CMakeLists.txt", "lib/mine/Makefile");
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
  }

  @Test
  void aHiddenTestThatReplacesAProtectedOneDoesNotCostTheSecondAttempt() throws IOException {
    project.write(AT + "workspace/tests/a_test.sh", "check greets 'test -f lib/greet.sh'\n");
    project.write(AT + "hidden/tests/a_test.sh", "check greets 'test -s lib/greet.sh'\n");
    JsonNode trial =
        project.trialOf(
            "grep -q 'This is attempt 2' || exit 0\n" + SOLVE, "--legacy --max-attempts 2");
    assertThat(text(trial, "/attempts")).isEqualTo("2");
    assertThat(text(trial, "/status")).isEqualTo("pass");
  }

  @Test
  void theJsonListingDoesNotShowParsedPatterns() throws IOException {
    JsonNode tasks = project.sanity("list --json --tasks-dir tasks").exits(0).json();
    assertThat(tasks.findValue("tree"))
        .hasToString(
            "{\"editable\":{},\"protected_files\":{},\"restored\":{},\"outdated\":{},\"git\":false,\"inline_tests\":false}");
  }
}
