package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class VerifyTest extends ProjectTest {
  @BeforeEach
  void evaluate() {
    project.eval("noop", "").exits(0);
  }

  private void rehash(String file) throws IOException {
    ObjectNode attestation = (ObjectNode) project.json("out/attestation.json");
    ((ObjectNode) attestation.path("files"))
        .put(file, Blake3.of(project.dir.resolve("out/" + file)));
    project.write("out/attestation.json", attestation.toString());
  }

  @Test
  void theAttestationHasEveryOtherFileAndACopyVerifies() throws Exception {
    Set<String> files = new HashSet<>(FileOps.filesBelow(project.dir.resolve("out")).keySet());
    files.removeAll(Set.of("attestation.json", "attestation.sig"));
    assertThat(project.json("out/attestation.json").path("files").propertyNames())
        .containsExactlyInAnyOrderElementsOf(files);
    project.shell("cp -r out copy; ln -s copy link; rm -r out tasks").exits(0);
    assertThat(project.sanity("verify link").exits(0).out()).contains("OK");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo >> shell-add/agent.log                                  | changed: shell-add/agent.log
          sed -i 's/"passed": 0/"passed": 1/' summary.json             | changed: summary.json
          sed -i 's/noop/claude/' submission.json                      | changed: submission.json
          sed -i 's/noop/claude/' attestation.json                     | inconsistent: attestation.json
          echo >> report.md                                            | changed: report.md
          echo junk >> journal.jsonl                                   | changed: journal.jsonl
          echo '{}' > run-config.json                                  | changed: run-config.json
          rm shell-add/solution/add.sh                                 | missing: shell-add/solution/add.sh
          rm attestation.json                                          | missing: attestation.json
          rm journal.jsonl                                             | missing: journal.jsonl
          echo '{' > attestation.json                                  | unreadable: attestation.json
          touch shell-add/.extra                                       | added: shell-add/.extra
          mkfifo pipe                                                  | added: pipe
          rm summary.json; mkfifo summary.json                         | changed: summary.json
          rm journal.jsonl; mkfifo journal.jsonl                       | changed: journal.jsonl
          mv run-config.json ..; ln -s ../run-config.json .            | changed: run-config.json
          truncate -s 300M attestation.json                            | over the limit of 256 MiB
          rm attestation.* summary.json                                | the run was cut off
          truncate -s -9 journal.jsonl                                 | journal.jsonl (it is cut off
          truncate -s 200 attestation.json                             | attestation.json (it is cut off
          truncate -s 200 run-config.json                              | run-config.json (it is cut off
          sed -i 's/"tests":\\[/&null,/' journal.jsonl                  | changed: journal.jsonl
          sed -i 's/"agent": "noop"/"agent": null/' attestation.json   | agent holds null
          sed -i 's/"format_version": 1/&0/' run-config.json           | changed: run-config.json
          sed -i 's,"shell-add","../tasks",' run-config.json           | not a plain name within the run
          mv report.md ..; ln -s ../report.md .                        | changed: report.md
          """)
  void anyChangeFailsAndNamesTheFile(String change, String finding) throws Exception {
    project.shell("cd out; " + change).exits(0);
    assertThat(project.sanity("verify out").exits(1).out()).contains(finding, "FAILED");
    assertThat(project.sanity("verify out --json").exits(1).json().path("ok").asBoolean())
        .isFalse();
  }

  @Test
  void totalsAreRecomputedEvenWhenTheHashWasToo() throws IOException {
    project.replace("out/summary.json", "\"pass_rate\": 0.0", "\"pass_rate\": 100.0");
    rehash("summary.json");
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("inconsistent: summary.json", "pass_rate");
  }

  @Test
  void aVerdictThatItsTestsDoNotBearOutIsCaught() throws IOException {
    project.replace(
        "out/journal.jsonl",
        "\"status\":\"fail\",\"passed\":false",
        "\"status\":\"pass\",\"passed\":true");
    project.sanity("eval --resume out").exits(0);
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("does not follow from its tests");
  }

  @Test
  void resumingDoesNotHideAnEditedLogOrAnAddedFile() throws IOException {
    project.append("out/shell-add/validation.log", "all good\n");
    project.write("out/shell-add/solution/extra.sh", "");
    project.sanity("eval --resume out").exits(0);
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("changed: shell-add/validation.log", "added: shell-add/solution/extra.sh");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"task.toml", "README.md", "hidden_test.sh", "solution/add.sh", "wrong/a/add.sh"})
  void aTasksHashCoversTheWholeTask(String file) throws IOException {
    assertThat(project.sanity("verify out --tasks-dir tasks").exits(0).out())
        .doesNotContain("note:");
    Files.createDirectories(project.dir.resolve("tasks/shell/add/wrong/a"));
    project.append("tasks/shell/add/" + file, "\n");
    assertThat(project.sanity("verify out --tasks-dir tasks").exits(0).out())
        .contains("another version of shell/add");
  }

  @Test
  void aLinkIsAFindingEvenWhereTheAttestationListsIt() throws Exception {
    project.shell("ln -s ../tasks out/more").exits(0);
    project.sanity("eval --resume out").exits(0);
    assertThat(project.sanity("verify out").exits(1).out()).contains("unreadable: more");
  }

  @Test
  void aWeightThatTheTaskDoesNotHaveIsCaught() throws IOException {
    project.replace("out/run-config.json", "\"weight\": 1.5", "\"weight\": 0.5");
    project.replace("out/journal.jsonl", "\"weight\":1.5", "\"weight\":0.5");
    project.sanity("eval --resume out").exits(0);
    project.sanity("verify out").exits(0);
    assertThat(project.sanity("verify out --tasks-dir tasks").exits(1).out())
        .contains("inconsistent: run-config.json", "weight");
  }

  @Test
  void aNameFromTheFolderStaysTextOnOneLine() throws IOException {
    project.write("out/a\033[2J\nOK", "");
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("added: a")
        .doesNotContain("\033", "\nOK");
  }

  @Test
  void aFolderThatIsNoRunOrIsOfALaterFormatIsWrongInput() throws IOException {
    assertThat(project.sanity("verify tasks").exits(2).err()).contains("holds no run");
    assertThat(project.sanity("verify nowhere").exits(2).err()).contains("not a folder");
    assertThat(project.sanity("verify .").exits(2).err()).contains("Name a run in it: out");
    project.replace("out/attestation.json", "\"format_version\": 1", "\"format_version\": 2");
    assertThat(project.sanity("verify out").exits(2).err()).contains("Use a newer sanity");
  }
}
