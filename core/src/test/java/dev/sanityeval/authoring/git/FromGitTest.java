package dev.sanityeval.authoring.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import dev.sanityeval.testing.TestRepository;
import java.io.IOException;
import java.util.List;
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

  private TestRepository calc;

  @BeforeEach
  void startRepository() throws Exception {
    calc = TestRepository.calculator(project);
  }

  private String commitMul() throws Exception {
    project.append("calc/lib.sh", FIX + "\n");
    project.write("calc/tests/mul.sh", "check product 'test $(mul 2 3) = 6'\n");
    return "tasks/shell/calc-"
        + calc.commit(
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
    calc.commit("Explain", "echo hello > README.md; echo >> tests/add.sh");
    calc.commit("Tidy", "echo >> lib.sh");
    calc.commit(
        "Cover the sum of two zeros",
        "echo >> lib.sh; echo \"check zero 'test \\$(add 0 0) = 0'\" >> tests/add.sh");
    calc.commit(
        "Break the library on purpose",
        "echo : >> lib.sh; echo 'check broken false' > tests/broken.sh");
    String state = "find . -printf '%p %T@ %s\\n' | sort";
    String before = calc.sh(state);

    Outcome outcome = fromGit("").exits(0);

    assertThat(outcome.out()).contains("1 task in tasks, from 6 commits");
    assertThat(outcome.err())
        .contains(
            "\"Break the library on purpose\": its tests do not pass after it: it fails broken",
            "\"Cover the sum of two zeros\": its tests pass without its change",
            "\"Tidy\": it changes no test",
            "\"Explain\": it changes no source file",
            "\"Start\": it has no parent",
            "1 had tests that pass without the change",
            "1 had no parent");
    assertThat(calc.sh(state)).isEqualTo(before);
    assertThat(project.read(task + "/README.md"))
        .isEqualTo(
            "# Multiply numbers\n\nAs add does, with café.\n\n## Interface\n\nThe tests also use these new names: `mul`.\n");
    assertThat(FileOps.filesBelow(project.dir.resolve(task)).keySet())
        .containsExactlyInAnyOrder(
            "README.md",
            "task.toml",
            "hidden/tests/mul.sh",
            "solution/lib.sh",
            "workspace.id",
            "history.id");
    project
        .sanity("--tasks-dir tasks init %s -o work".formatted(task.substring("tasks/".length())))
        .exits(0);
    assertThat(project.filesWith("work", "mul()")).isEmpty();
    assertThat(project.dir.resolve("work/link.sh")).isSymbolicLink();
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
    calc.commit("Add a tool", "echo true > old.sh; echo \"check old 'sh old.sh'\" > tests/old.sh");
    calc.commit(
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
    calc.sh(
        "rm -rf .git; mv lib.sh ../new.sh; head -1 ../new.sh > lib.sh; mv tests/mul.sh ..; cd ..; git init -q; git add calc; git commit -qm Start");
    calc.commit("Multiply two whole numbers", "mv ../new.sh lib.sh; mv ../mul.sh tests");
    String task = text(fromGit("--repeat 1 --json").exits(0).json(), "/0/task");
    assertThat(FileOps.filesBelow(project.dir.resolve("tasks/" + task + "/solution")))
        .containsOnlyKeys("lib.sh");
  }

  @Test
  void aTestThatTheSourceBringsIsNotAskedOfAgents() throws Exception {
    calc.commit("Let the source hold tests", "echo > own.sh; echo '. ./own.sh' > tests/own.sh");
    project.write("calc/own.sh", "check inline true\n");
    commitMul();
    assertThat(fromGit("--range HEAD^..HEAD").exits(0).out())
        .contains("1 test does not count", "inline");
    assertThat(text(project.trialOf("echo 'mul() { echo 6; }' >> lib.sh", ""), "/status"))
        .isEqualTo("pass");
  }

  @Test
  void redAndFlakyTestsAreLeftOutAndTheRestStillCount() throws Exception {
    calc.append(
        "tests/add.sh",
        "check red false\ncheck coin 'test $(od -An -N1 -tu1 /dev/urandom) -lt 128'\n");
    calc.commit("Add two bad tests", "");
    commitMul();
    assertThat(fromGit("--repeat 20").exits(0).out()).contains("2 tests do not count", "coin, red");

    JsonNode trial = project.trialOf("echo 'mul() { echo 6; }' >> lib.sh", "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.findValuesAsString("name")).containsExactlyInAnyOrder("add", "product");
  }

  @Test
  void aChangeWhoseOnlyTestIsFlakyGivesNoTask() throws Exception {
    calc.append("lib.sh", FIX + "\n");
    calc.write(
        "tests/mul.sh",
        "check product 'mul 2 3 && test $(od -An -N1 -tu1 /dev/urandom) -lt 128'\n");
    calc.commit("Multiply two whole numbers", "");
    assertThat(fromGit("--repeat 30").code()).isNotZero();
    nothingIsWritten();
  }

  @Test
  void testsThatTheCommandDoesNotRunAreNotSaidToPass() throws Exception {
    calc.commit("Run one file", "sed -i 's,tests/[*].sh,tests/add.sh,' run.sh");
    commitMul();
    assertThat(fromGit("").exits(2).err())
        .contains("does not run the tests that it changes")
        .doesNotContain("pass without");
  }

  @Test
  void aCommitThatSaysTooLittleIsKeptOnlyOnRequest() throws Exception {
    commitMul();
    calc.sh("git commit -q --amend -m Refactor");
    assertThat(fromGit("--repeat 1").exits(2).err())
        .contains("does not say what should change", "--keep-unclear");
    assertThat(fromGit("--repeat 1 --keep-unclear").exits(0).out()).contains("may be unclear");
  }

  @Test
  void anAgentMayEditTestsAndTheOriginalsAreGraded() throws Exception {
    commitMul();
    fromGit("--repeat 1").exits(0);
    JsonNode trial =
        project.trialOf(
            "echo 'mul() { echo 6; }' >> lib.sh; echo 'check mine false' > tests/add.sh; git commit -qam Done || exit 9",
            "");
    assertThat(text(trial, "/status") + " " + text(trial, "/agent_exit_code")).isEqualTo("pass 0");
    assertThat(trial.path("left_behind")).isEmpty();
  }

  @Test
  void aDryRunCountsTheCandidatesAndWritesNothing() throws Exception {
    commitMul();
    calc.commit("Tidy", "echo >> lib.sh");
    JsonNode plan = fromGit("--dry-run --json").exits(0).json();
    assertThat(List.of("/language", "/test", "/changes", "/candidates", "/skipped/no_test_change"))
        .map(pointer -> text(plan, pointer))
        .containsExactly("shell", "./run.sh", "3", "1", "1");
    assertThat(project.has("tasks")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "connect ECONNREFUSED 127.0.0.1:5432|--service postgres",
        "getaddrinfo EAI_AGAIN example.com|need the network",
        "release version 21 not supported|--runtime openjdk"
      })
  void theNewestCommitShowsWhyTestsDoNotRunBeforeAnyOtherIsTried(String error, String advice)
      throws Exception {
    commitMul();
    calc.commit("Need more", "echo 'echo %s; exit 1' > tests/add.sh".formatted(error));
    assertThat(fromGit("").exits(3).err()).contains(error, advice).doesNotContain("Skipped");
    nothingIsWritten();
  }

  @Test
  void theSetUpRunsInASandboxAndItsOutputReachesTheTests() throws Exception {
    project.program(
        "calc/fetch.sh",
        "#!/bin/sh\ntest ! -e " + project.dir + " && mkdir deps && echo > deps/x\n");
    calc.commit("Need a dependency", "echo \"check dependency 'test -f deps/x'\" >> tests/add.sh");
    commitMul();
    assertThat(
            fromGit("--limit 1 --repeat 1 --setup ./fetch.sh --setup-output deps").exits(0).err())
        .contains("3 pass and 0 fail");
  }

  @Test
  void aFailingSetUpIsShownAndLeavesNoTask() throws Exception {
    commitMul();
    assertThat(fromGit("--setup no-such-installer").exits(3).err())
        .contains("no-such-installer", "not found", "Give a --setup that works");
    nothingIsWritten();
  }

  @Test
  void aLinkThatLeavesTheTreeIsLeftOutAndSuchAPathIsRefused() throws Exception {
    calc.commit("Link", "ln -s ../../hidden out");
    commitMul();
    assertThat(fromGit("--repeat 1").exits(0).out()).contains("lacks the link out");
    FileOps.delete(project.dir.resolve("tasks"));
    calc.sh(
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
        "true|--parallel 0|--parallel: must be 1 or more",
        "true|--runtime python|not of the form python=3.12",
        "true|--service postgress|Did you mean \"postgres\"",
        "echo '{' > ../prs.json|--pull-requests prs.json|prs.json: is not a JSON list",
        "true|--limit 0|--limit: must be 1 or more",
        "true|--setup true --setup-output ../x|leaves the task's folder",
        "true|--rewrite anthropic/m|--rewrite: provider anthropic has no key",
        "true|--no-sandbox|only in a sandbox"
      })
  void badInputIsNamed(String change, @Nullable String flags, String message) throws Exception {
    commitMul();
    calc.sh(change);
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
