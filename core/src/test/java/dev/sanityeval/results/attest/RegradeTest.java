package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class RegradeTest extends ProjectTest {
  private static final String PASSES_SOME = "echo 'add() { echo 3; }' > add.sh";

  private Outcome regrade() {
    return project.sanity("verify out --regrade --tasks-dir tasks");
  }

  /** Edits the only trial, recomputes every hash and total, and signs with another key. */
  private void forge(Consumer<ObjectNode> edit) throws IOException {
    ObjectNode entry = (ObjectNode) project.json("out/journal.jsonl");
    edit.accept((ObjectNode) entry.path("result"));
    ObjectNode hashes = entry.putObject("files");
    Map<String, FileData> solution = new HashMap<>();
    for (Map.Entry<String, Path> file :
        FileOps.filesBelow(project.dir.resolve("out/shell-add")).entrySet()) {
      hashes.put(file.getKey(), Blake3.of(file.getValue()));
      if (file.getKey().startsWith("solution/")) {
        solution.put(file.getKey().substring("solution/".length()), FileData.read(file.getValue()));
      }
    }
    entry.put("solution_hash", FileTree.of(solution).hash());
    project.write("out/journal.jsonl", entry + "\n");
    project.env.put("XDG_CONFIG_HOME", project.root.resolve("forger").toString());
    project.sanity("eval --resume out").exits(0);
    project.env.remove("XDG_CONFIG_HOME");
  }

  private static void flipToPass(ObjectNode result) {
    result.put("status", "pass").put("passed", true).put("score", 1.0).put("weighted_score", 1.5);
    result.putNull("failure").putNull("error");
    result.path("tests").forEach(test -> ((ObjectNode) test).put("status", "passed"));
    for (String count : List.of("public_tests", "hidden_tests")) {
      ((ObjectNode) result.path(count)).set("passed", result.path(count).path("total"));
    }
  }

  @Test
  void aForgedPassGetsByTheHashesButNotByARegradeOrAPinnedSigner() throws IOException {
    project.eval("noop", "").exits(0);
    String honest = text(project.sanity("verify out --json").exits(0).json(), "/signer");
    forge(RegradeTest::flipToPass);

    assertThat(project.summary().path("pass_rate").asDouble()).isEqualTo(100);
    assertThat(project.sanity("verify out --tasks-dir tasks").exits(0).out())
        .contains("Signed by", "OK")
        .doesNotContain(honest);
    assertThat(regrade().exits(1).out())
        .contains(
            "differs: shell-add (shell/add: the status was pass and is now fail",
            "test small was passed and is now failed");
    assertThat(project.sanity("verify out --signer " + honest).exits(1).out())
        .contains("other signer");
  }

  @Test
  void honestTrialsOfEveryKindAreConfirmedAndTheFolderIsUnchanged() throws Exception {
    for (String slug : List.of("cheat", "some", "huge", "gone")) {
      AddTask.write(project, slug);
    }
    project.agent(
        "mixed",
        """
        case $(cat README.md) in
          *cheat*) echo >> run.sh;;
          *some*) %s;;
          *huge*) truncate -s 17M add.sh;;
          *gone*) rm add.sh;;
          *) %s; mkdir lib; echo : > lib/more.sh; echo : > my_test.sh;;
        esac\
        """
            .formatted(PASSES_SOME, AddTask.SOLVE),
        "");
    project.eval("mixed", "--legacy --keep-workspaces").exits(0);
    project.shell("find out -type d -empty -delete; cp -r out before").exits(0);
    assertThat(regrade().exits(0).out())
        .contains(
            "confirmed 3 of 5 trials; 2 had no",
            "shell/cheat is an integrity violation",
            "too large",
            "--legacy");
    project.shell("diff -r before out").exits(0);
  }

  @Test
  void aPassAfterTheAgentTimedOutIsConfirmed() throws IOException {
    assertThat(text(project.trialOf(AddTask.SOLVE + "; sleep 60", "--timeout 2"), "/status"))
        .isEqualTo("partial_pass");
    assertThat(regrade().exits(0).out()).contains("confirmed 1 of 1");
  }

  @Test
  void aRaisedScoreOrARenamedTestIsADifference() throws IOException {
    project.trialOf(PASSES_SOME, "");
    forge(result -> {
      result.put("score", 0.5).put("weighted_score", 0.75);
      ((ObjectNode) result.at("/tests/0")).put("name", "other");
    });
    assertThat(regrade().exits(1).out())
        .contains(
            "the score was 0.5",
            "test other was passed and is now absent",
            "test small was absent");
  }

  @Test
  void aTaskThatIsMissingOrHasChangedIsNoSuccess() throws IOException {
    project.eval("reference", "").exits(0);
    JsonNode absent = project.sanity("verify out --regrade --json").exits(1).json();
    assertThat(text(absent, "/findings/0/kind")).isEqualTo("not_regraded");
    assertThat(text(absent, "/findings/0/detail"))
        .contains("shell/add was not found", "--tasks-dir");
    project.append("tasks/shell/add/hidden_test.sh", "\n");
    assertThat(regrade().exits(1).out())
        .contains("another version", "--tasks-dir", "confirmed 0 of 1")
        .doesNotContain("OK");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a_test.sh",
        "hidden_test.sh",
        "public_test.sh",
        "run.sh",
        "tests/a.sh",
        ".profile"
      })
  void aSolutionWithWhatGradingLeavesBehindIsNotRun(String file) throws IOException {
    project.eval("noop", "").exits(0);
    project.write("out/shell-add/solution/" + file, "add() { echo $(($1 + $2)); }\n");
    forge(RegradeTest::flipToPass);
    Outcome outcome = regrade().exits(1);
    assertThat(outcome.out()).contains("would have left behind: " + file);
    assertThat(outcome.err()).doesNotContain("Regrading");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rm solution/add.sh; mkfifo solution/add.sh                   | left behind: add.sh
          mv solution/add.sh ../..; ln -s ../../../add.sh solution     | left behind: add.sh
          mv solution ../..; ln -s ../../solution .                    | not a folder of the run
          cd ..; mv shell-add ..; ln -s ../shell-add .                 | added: shell-add
          truncate -s 17M solution/big.sh                              | over the limit
          echo >> solution/add.sh                                      | solution_hash
          sed -i 's,"shell-add","../out/shell-add",' ../run-config.json | not a plain name
          """)
  void aFolderThatWasTamperedWithIsNotRun(String change, String finding) throws Exception {
    project.eval("reference", "").exits(0);
    project.shell("cd out/shell-add; " + change).exits(0);
    Outcome outcome = regrade().exits(1);
    assertThat(outcome.out()).contains(finding);
    assertThat(outcome.err()).doesNotContain("Regrading");
  }

  @Test
  void aViolationNeedsItsEvidenceAndEvidenceNeedsItsViolation() throws IOException {
    project.trialOf("rm run.sh", "");
    project.replace("out/shell-add/integrity.json", "\"path\": \"run.sh\"", "\"path\": \"add.sh\"");
    forge(_ -> {});
    assertThat(regrade().exits(1).out()).contains("no change to a protected file in add.sh");
    forge(result -> result.put("status", "fail").put("weighted_score", 0.0));
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("inconsistent: shell-add/integrity.json");
  }

  @Test
  void aRedactedSolutionIsConfirmedOnlyIfItGradesTheSame() throws IOException {
    project.agent(
        "leaky", AddTask.SOLVE + "; echo \"# $TOKEN\" >> add.sh", "env = { TOKEN = \"egativ\" }");
    project.eval("leaky", "").exits(0);
    assertThat(project.read("out/journal.jsonl"))
        .contains("\"solution_redacted\":true", "n[redacted]e");
    regrade().exits(0);
    project.write("out/shell-add/solution/add.sh", "add() { echo [redacted]; }\n");
    forge(_ -> {});
    assertThat(regrade().exits(1).out())
        .contains("not regraded: shell-add", "a secret was taken out");
  }

  @Test
  @Tag("slow")
  void aRunMayShortenTheTestTimeoutButNotLengthenIt() throws IOException {
    String slow = AddTask.SOLVE + "; echo 'sleep 3' >> add.sh";
    project.write("quick.toml", "[harness]\ndefault_timeout = 2\n");
    project.trialOf(slow, "");
    assertThat(
            project
                .sanity("verify out --regrade --tasks-dir tasks --config quick.toml")
                .exits(1)
                .out())
        .contains("is now fail", "harness.default_timeout = ");

    FileOps.delete(project.dir.resolve("out"));
    project.append("quick.toml", project.read("sanity.toml"));
    project.eval("script", "--config quick.toml").exits(0);
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("test_timeout");
    assertThat(regrade().exits(0).out()).contains("confirmed 1 of 1");
  }

  @Test
  void aRunMadeWithoutASandboxIsRegradedInOne() throws IOException {
    Path mark = project.root.resolve("mark");
    project.trialOf(
        AddTask.SOLVE + "; echo 'touch " + mark + " 2>/dev/null' >> add.sh", "--no-sandbox");
    Files.delete(mark);
    regrade().exits(0);
    assertThat(mark).doesNotExist();
  }

  @Test
  void aConfigurationInTheFolderIsRefused() throws IOException {
    project.eval("noop", "").exits(0);
    project.write("plan.json", "{}");
    project.write("sanity.toml", "");
    assertThat(project.sanity("verify . --regrade").exits(2).err()).contains("from another folder");
  }

  @Test
  void unscoredTrialsAreANoteUnlessThereIsNoOther() throws IOException {
    AddTask.write(project, "broken");
    project.write("tasks/shell/broken/solution/add.sh", "");
    project.eval("noop", "").exits(3);
    assertThat(regrade().exits(0).out())
        .contains("is incomplete", "not regraded: shell/broken", "confirmed 1 of 2");
    FileOps.delete(project.dir.resolve("out"));
    project.eval("noop", "--tasks broken").exits(3);
    assertThat(regrade().exits(1).out()).contains("no trial has a score");
  }

  @Test
  void aMachineThatCannotGradeDecidesNothingButHidesNoFault() throws IOException {
    project.eval("reference", "").exits(0);
    project.program("bin/bwrap", "#!/bin/sh\necho 'No permissions' >&2; exit 1\n");
    project.env.put("PATH", project.dir.resolve("bin") + ":" + project.env.get("PATH"));
    Outcome outcome = regrade().exits(3);
    assertThat(outcome.out()).contains("cannot grade: shell-add", "UNDECIDED").doesNotContain("OK");
    assertThat(outcome.err()).contains("cannot isolate here");
    project.append("out/report.md", "\n");
    regrade().exits(1);
  }
}
