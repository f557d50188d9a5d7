package dev.sanityeval.results.attest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class VerifyPlanTest extends ProjectTest {
  @BeforeEach
  void evaluate() throws IOException {
    project.sanity("eval --tasks-dir tasks --agent noop,reference --output plan").exits(0);
  }

  @Test
  void eachRunIsCheckedRegradedAndHeldToTheSigner() throws IOException {
    JsonNode outcome =
        project.sanity("verify plan --regrade --tasks-dir tasks --json").exits(0).json();
    assertThat(outcome.at("/regrade/confirmed").asInt()).isEqualTo(2);
    String signer = text(outcome, "/signer");
    assertThat(project.sanity("verify plan --signer " + signer).exits(0).out())
        .contains("of 2 runs")
        .doesNotContain("note: No hash");

    assertThat(project.sanity("eval --resume plan/noop").exits(2).err())
        .contains("Resume the plan: plan");
    project.sanity("compare plan -o plan/plan.json").exits(2);
    project.sanity("report plan").exits(0);
    project.sanity("verify plan --signer " + signer).exits(0);

    project.env.put("XDG_CONFIG_HOME", project.root.resolve("other").toString());
    project.sanity("eval --resume plan").exits(0);
    assertThat(project.sanity("verify plan --signer " + signer).exits(1).out())
        .contains(
            "other signer: attestation.sig", "other signer: noop/attestation.sig", "3 findings");
  }

  @Test
  void repeatsCanBeNeitherDroppedNorMovedToAnotherAgent() throws IOException {
    project.eval("noop,reference", "--repeat 2").exits(0);
    List<PlanFile.Member> runs = RunStore.readPlan(project.dir.resolve("out")).runs();
    project.write(
        "out/plan.json",
        Json.pretty(new PlanFile(1, Stream.of(0, 3, 2, 1).map(runs::get).toList())));
    assertThat(project.sanity("compare out").exits(2).err())
        .contains("reference_r2 does not follow");
    project.sanity("verify out").exits(1);

    project.write(
        "out/plan.json", Json.pretty(new PlanFile(1, Stream.of(0, 2, 3).map(runs::get).toList())));
    FileOps.delete(project.dir.resolve("out/noop_r2"));
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("changed: plan.json", "missing: noop_r2/attestation.json");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo >> noop/shell-add/agent.log                             | changed: noop/shell-add/agent.log
          echo >> report.html                                          | changed: report.html
          rm attestation.json                                          | the plan was cut off
          rm noop/attestation.json                                     | noop/attestation.json (the run was cut off
          cp -r reference extra                                        | added: extra
          rm -r noop                                                   | missing: noop
          mv noop ..; ln -s ../noop .                                  | unreadable: noop
          rm -r noop; cp -r reference noop                             | reference (it is a copy of noop
          cp noop/journal.jsonl .                                      | added: plan.json
          sed -i 's/"agent": "noop"/"agent": "claude"/' plan.json      | its agent is noop, and plan.json says claude
          sed -i 's/"model": null/"model": "m"/' plan.json             | its model is none, and plan.json says m
          sed -i 's/"reasoning": null/"reasoning": "high"/' plan.json  | its reasoning is none
          sed -i 's/"repeat": 1/"repeat": 2/' plan.json                | its repeat is 1
          sed -i 's/"folder": "noop"/"folder": "reference"/' plan.json | it lists reference twice
          sed -i 's,"folder": "noop","folder": "../x",' plan.json      | unreadable: plan.json
          truncate -s 40 plan.json                                     | unreadable: plan.json
          """)
  void aFindingInARunIsNamedByItsPathInThePlan(String change, String finding) throws Exception {
    project.shell("cd plan; " + change).exits(0);
    assertThat(project.sanity("verify plan").exits(1).out()).contains(finding);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan.json", "noop/attestation.json"})
  void aLaterFormatIsWrongInput(String file) throws IOException {
    project.replace("plan/" + file, "\"format_version\": 1", "\"format_version\": 2");
    assertThat(project.sanity("verify plan").exits(2).err()).contains(file, "Use a newer sanity");
  }
}
