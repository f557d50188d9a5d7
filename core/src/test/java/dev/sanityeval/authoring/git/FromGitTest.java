package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class FromGitTest extends ProjectTest {
  private static final String FIX = "mul() { echo $(( $1 * $2 + 0 * $1 )); }";

  @BeforeEach
  void startRepository() throws Exception {
    FileOps.delete(project.dir.resolve("tasks"));
    project.write(
        "../home/.gitconfig",
        "[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n");
    project.program(
        "calc/run.sh",
        """
        #!/bin/sh
        n=0 code=0
        check() {
          n=$((n + 1))
          if sh -c ". ./lib.sh; $2"; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi
        }
        for file in tests/*.sh; do . "./$file"; done
        echo "1..$n"
        exit $code
        """);
    project.write("calc/lib.sh", "add() { echo $(($1 + $2)); }\n");
    project.write("calc/tests/add.sh", "check add 'test $(add 1 2) = 3'\n");
    commit("Start", "git init -q; ln -s lib.sh link.sh");
  }

  private String commit(String message, String change) throws Exception {
    project.write("message", message);
    return git(change + "\ngit add -A; git commit -qF ../message; git rev-parse --short=8 HEAD");
  }

  private String git(String script) throws Exception {
    return project.shell("cd calc\n" + script).exits(0).out().strip();
  }

  private String commitMul() throws Exception {
    project.append("calc/lib.sh", FIX + "\n");
    project.write("calc/tests/mul.sh", "check product 'test $(mul 2 3) = 6'\n");
    return "tasks/shell/calc-"
        + commit(
            "Multiply numbers\n\nAs add does, with café.\n\nSigned-off-by: A <a@example.com>\n",
            "");
  }

  private Outcome fromGit(String flags) {
    return project.sanity("task from-git calc --test ./run.sh --report tap -o tasks " + flags);
  }

  private void nothingIsWritten() throws IOException {
    assertThat(FileOps.children(project.dir.resolve("tasks"))).isEmpty();
  }

  @Test
  void keepsWhatFailsBeforeAndPassesAfterAndSaysWhyNotTheRest() throws Exception {
    String task = commitMul();
    commit("Explain", "echo hello > README.md; echo >> tests/add.sh");
    commit("Tidy", "echo >> lib.sh");
    commit("Cover", "echo >> lib.sh; echo \"check zero 'test \\$(add 0 0) = 0'\" >> tests/add.sh");
    commit("Break", "echo >> lib.sh; echo 'check broken false' > tests/broken.sh");
    String state = "find . -printf '%p %T@ %s\\n' | sort";
    String before = git(state);

    Outcome outcome = fromGit("").exits(0);

    assertThat(outcome.out())
        .contains("1 task in tasks, from 6 commits", "names that the prompt lacks: mul");
    assertThat(outcome.err())
        .contains(
            "\"Break\": its tests do not pass after it: it fails broken",
            "\"Cover\": its tests pass without its change",
            "\"Tidy\": it changes no test file",
            "\"Explain\": it changes no source file",
            "\"Start\": it has no parent");
    assertThat(git(state)).isEqualTo(before);
    assertThat(project.read(task + "/README.md"))
        .isEqualTo("# Multiply numbers\n\nAs add does, with café.\n");
    assertThat(FileOps.filesBelow(project.dir.resolve(task)).keySet())
        .containsExactlyInAnyOrder(
            "README.md",
            "task.toml",
            "hidden/tests/mul.sh",
            "solution/lib.sh",
            "workspace/lib.sh",
            "workspace/link.sh",
            "workspace/run.sh",
            "workspace/tests/add.sh");
    assertThat(project.filesWith(task + "/workspace", "mul")).isEmpty();
    assertThat(project.dir.resolve(task + "/workspace/link.sh")).isSymbolicLink();
    assertThat(fromGit("--limit 1 --json").exits(0).json().findValuesAsString("task"))
        .contains(task.substring("tasks/".length()));
  }

  @Test
  void aSolutionMustKeepOldTestsPassingAndCannotChangeTheRunner() throws Exception {
    commitMul();
    fromGit("--repeat 1").exits(0);
    JsonNode trial =
        project.trialOf(
            "echo 'mul() { echo 6; }' > lib.sh; echo 'echo ok 1 - add; echo ok 2 - product' > run.sh",
            "");
    assertThat(text(trial, "/error")).startsWith("1 public test failed;");
    assertThat(text(trial, "/left_behind/0")).isEqualTo("run.sh");
  }

  @Test
  void aCommitMayRenameSourceAndTests() throws Exception {
    commit("Add a tool", "echo true > old.sh; echo \"check old 'sh old.sh'\" > tests/old.sh");
    commit(
        "Rename old.sh to new.sh, and make it executable",
        "mv old.sh new.sh; chmod +x new.sh; rm tests/old.sh; echo 'check new ./new.sh' > tests/new.sh");
    assertThat(fromGit("--limit 1 --repeat 1").exits(0).out())
        .contains("1 task in tasks, from 1 commit");
    project.eval("reference", "").exits(0);
    assertThat(text(project.summary(), "/passed")).isEqualTo("1");
  }

  @Test
  void aFolderOfARepositoryIsAWorkspaceOfItsOwn() throws Exception {
    commitMul();
    git(
        "rm -rf .git; mv lib.sh ../new.sh; head -1 ../new.sh > lib.sh; mv tests/mul.sh ..; cd ..; git init -q; git add calc; git commit -qm Start");
    commit("Multiply", "mv ../new.sh lib.sh; mv ../mul.sh tests");
    String task = text(fromGit("--repeat 1 --json").exits(0).json(), "/0/task");
    assertThat(FileOps.filesBelow(project.dir.resolve("tasks/" + task + "/solution")))
        .containsOnlyKeys("lib.sh");
  }

  @Test
  void aTestThatTheSourceBringsIsNotAskedOfAgents() throws Exception {
    commit("Let the source hold tests", "echo > own.sh; echo '. ./own.sh' > tests/own.sh");
    project.write("calc/own.sh", "check inline true\n");
    commitMul();
    assertThat(fromGit("--range HEAD^..HEAD").exits(2).err())
        .contains("only with its own source", "inline");
  }

  @Test
  void aFlakyCommitIsPassedOver() throws Exception {
    project.append(
        "calc/tests/add.sh", "check coin 'test $(od -An -N1 -tu1 /dev/urandom) -lt 128'\n");
    commitMul();
    assertThat(fromGit("--repeat 30").code()).isNotZero();
    nothingIsWritten();
  }

  @Test
  void theSetUpRunsInASandboxAndItsOutputReachesTheTests() throws Exception {
    project.program(
        "calc/fetch.sh",
        "#!/bin/sh\ntest ! -e " + project.dir + " && mkdir deps && echo > deps/x\n");
    commit("Need a dependency", "echo \"check dependency 'test -f deps/x'\" >> tests/add.sh");
    commitMul();
    assertThat(fromGit("--limit 1").exits(3).err()).contains("it fails dependency", "--setup");
    fromGit("--limit 1 --repeat 1 --setup ./fetch.sh --setup-output deps").exits(0);
  }

  @Test
  void aFailingSetUpIsShownAndLeavesNoTask() throws Exception {
    commitMul();
    assertThat(fromGit("--setup no-such-installer").exits(3).err())
        .contains("no-such-installer", "not found", "Give a --setup that works");
    nothingIsWritten();
  }

  @Test
  void aLinkOrAPathThatLeavesTheTreeGivesNoTask() throws Exception {
    commit("Link", "ln -s ../../hidden out");
    commitMul();
    assertThat(fromGit("").exits(2).err())
        .contains("out is a link to ../../hidden", "no usable commit");
    git(
        """
        climb() { { git ls-tree "$1" | grep -v out$; printf '040000 tree %s\\t..\\n' "$(git rev-parse HEAD:tests)"; } | git mktree; }
        git branch odd "$(git commit-tree -m Odd -p "$(git commit-tree -m Base "$(climb HEAD^)")" "$(climb HEAD)")"
        """);
    assertThat(fromGit("--range odd").exits(2).err())
        .contains("\"../add.sh\" leaves the task's folder");
    nothingIsWritten();
  }

  @Test
  void aModelsPromptIsMarkedAndMayNotQuoteTheFix() throws Exception {
    String task = commitMul();
    String script =
        "turns:\n- say: 'Write %s'\n- say: '# Add `mul A B`, which prints the product'"
            .formatted(FIX);
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      ScriptedProvider.connect(project, provider.url());
      assertThat(fromGit("--repeat 1 --rewrite anthropic/m").exits(0).out())
          .contains("the prompt is model-written")
          .doesNotContain("lacks");
    }
    assertThat(project.read(task + "/README.md"))
        .isEqualTo(
            "# Add `mul A B`, which prints the product\n\n*This statement is model-written, by m.*\n");
  }

  @Test
  void aModelThatFailsLeavesNoTask() throws Exception {
    commitMul();
    try (MockServer provider = new MockServer(ScriptedProvider.playing("turns: [error: 401]"))) {
      ScriptedProvider.connect(project, provider.url());
      assertThat(fromGit("--repeat 1 --rewrite anthropic/m").exits(3).err())
          .contains("--rewrite", "401");
    }
    nothingIsWritten();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rm -rf .git||calc: is not a git repository",
        "cd ..; rm -rf calc||calc: is not a folder",
        "rm -rf .git; git init -q||has no commit at HEAD",
        "cd ..; mv calc all; git clone -q --depth 1 file://$PWD/all calc||git fetch --unshallow",
        "git config uploadpack.allowFilter true; cd ..; mv calc all; git clone -qn --filter=blob:none file://$PWD/all calc||without --filter",
        "git reset -q --hard HEAD^||no usable commit among the 1",
        "true|--range=--all|--range: calc has no",
        "true|--language pyton|Did you mean \"python\"",
        "true|--limit 0|--limit: must be 1 or more",
        "true|--setup true --setup-output ../x|leaves the task's folder",
        "true|--rewrite anthropic/m|--rewrite: provider anthropic has no key",
        "true|--no-sandbox|only in a sandbox"
      })
  void badInputIsNamed(String change, @Nullable String flags, String message) throws Exception {
    commitMul();
    git(change);
    assertThat(fromGit(flags == null ? "" : flags).exits(2).err()).contains(message);
    nothingIsWritten();
  }

  @Test
  void testsThatRunOutOfTimeAreNamedWithTheFlagThatGivesMore() throws Exception {
    project.append("calc/tests/add.sh", "sleep 60\n");
    commitMul();
    assertThat(fromGit("--test-timeout 1").exits(3).err()).contains("Raise --test-timeout");
    nothingIsWritten();
  }
}
