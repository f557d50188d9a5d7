package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Running;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PlansTest extends GatewayProjectTest {
  /** Each trial adds a line to the file "order": the agent's arguments and the task. */
  private void recordingAgents(String script, String... names) throws IOException {
    Path shared = project.write("shared/order", "").getParent();
    project.write("sanity.toml", "sandbox.shared_readwrite_dirs = [\"%s\"]\n".formatted(shared));
    for (String name : names) {
      project.agent(
          name,
          "cd %s; echo %s $* $(grep -o 'task [a-z]*' /workspace/README.md) >> order; %s"
              .formatted(shared, name, script),
          "model_flag = \"{value}\"\nreasoning_flag = \"{value}\"");
    }
  }

  private Stream<String> folders() throws IOException {
    return project
        .json("out/plan.json")
        .path("runs")
        .valueStream()
        .map(run -> text(run, "/folder"));
  }

  @Test
  void agentsAndRepeatsAreInterleavedAndEachRunIsAWholeResult() throws IOException {
    AddTask.write(project, "other");
    recordingAgents("", "a", "b");
    assertThat(project.eval("a,b", "--repeat 2 --max-attempts 1").exits(0).err())
        .contains("a 2 times, b 2 times on 2 tasks (8 trials)", "8 in all");

    assertThat(project.read("shared/order").replace(" task ", ":").lines())
        .containsExactly(
            "a:add", "b:add", "b:other", "a:other", "b:add", "a:add", "a:other", "b:other");
    assertThat(folders()).containsExactly("a_r1", "a_r2", "b_r1", "b_r2");
    assertThat(text(project.json("out/b_r2/summary.json"), "/total")).isEqualTo("2");
    assertThat(project.sanity("show out --json").json())
        .isEqualTo(project.json("out/comparison.json"));
    project.sanity("verify out/a_r2").exits(0);
    project.sanity("verify out --regrade --tasks-dir tasks").exits(0);
    project.sanity("export out --format csv -o trials.csv").exits(0);
    assertThat(project.read("trials.csv")).hasLineCount(9);

    project.replace("out/comparison.json", "\"significant\": false", "\"significant\": true");
    assertThat(project.sanity("verify out").exits(1).out())
        .contains("comparison.json", "pairs[0].significant");
  }

  @Test
  void modelsAndLevelsOfOneAgentAreKeptApart() throws IOException {
    recordingAgents("", "a");
    project.eval("a", "--model x/y,x:y,X-Y,x/y --reasoning low,low,low,").exits(0);
    assertThat(folders()).containsExactly("a-x-y-low", "a-x-y-low-2", "a-X-Y-low-3", "a-x-y");
    assertThat(project.read("shared/order")).contains("a x:y low task", "a x/y task");

    assertThat(project.sanity("eval --agent a,noop --model 1,2,3 --repeat 0").exits(2).err())
        .contains("pair up by position", "--repeat: must be");
  }

  @Test
  @Tag("slow")
  void aKilledPlanResumesWithEveryTrialOnce() throws Exception {
    AddTask.write(project, "other");
    recordingAgents("[ $(wc -l < order) = 4 ] && sleep 100", "a", "b");
    try (Running first =
        project.start("eval --tasks-dir tasks --output out --agent a,b --repeat 2")) {
      first.until(() -> project.read("shared/order").lines().count() == 4);
      assertThat(project.sanity("eval --resume out").exits(2).err())
          .contains("another sanity process");
      first.signal("KILL");
      first.await();
    }
    assertThat(project.sanity("compare out").exits(0).out()).contains("incomplete");
    assertThat(project.sanity("eval --resume out --repeat 3").exits(2).err())
        .contains("repeats differ");

    assertThat(project.sanity("eval --resume out --agent a,b --repeat 2").exits(0).err())
        .contains("(3 done before)");
    for (String folder : folders().toList()) {
      assertThat(project.read("out/" + folder + "/journal.jsonl")).hasLineCount(2);
    }
    project.sanity("verify out").exits(0);
  }

  @Test
  void aProvidersCapHoldsItsTrialsBackAndNoOthers() throws IOException {
    AddTask.write(project, "other");
    // A capped trial waits until both free ones have started, which they can only do by overtaking.
    recordingAgents(
        "[ $1 = free ] && exit; mkdir lock || touch overlap; until [ $(grep -c free order) = 2 ]; do sleep 0.05; done; sleep 0.2; rmdir lock",
        "free",
        "capped");
    project.append(
        "sanity.toml",
        "provider = \"openai\"\n[providers.openai]\napi_key = \"\"\nmax_parallel = 1");
    project.eval("capped,capped,free", "--model one,two,free --parallel 3 --timeout 30").exits(3);
    assertThat(project.filesWith("out", "model_not_reached")).as("they call no model").isNotEmpty();
    assertThat(project.has("shared/overlap")).isFalse();
    assertThat(project.filesWith("out", "agent_timed_out\":true")).isEmpty();
  }

  @Test
  void aBadModelStopsOnlyItsOwnTrialsAndTheCapCountsThemAll() throws IOException {
    AddTask.write(project, "other");
    MockServer.Responder good = ScriptedProvider.playing(ANSWERS);
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            (seen.body().contains("typo") ? ScriptedProvider.playing("turns: [error: 404]") : good)
                .respond(seen, exchange))) {
      assertThat(
              eval(provider, "post /v1/messages \"{\\\"model\\\": \\\"$2\\\"}\"", "--model typo,m")
                  .exits(3)
                  .err())
          .contains("no such model", "client-typo shell/add");
      assertThat(project.json("out/comparison.json").path("runs").findValuesAsString("complete"))
          .containsExactly("false", "true");

      provider.requests.clear();
      assertThat(
              project
                  .sanity(
                      "eval --tasks-dir tasks --agent client --model m,m --repeat 2 --max-requests 3")
                  .exits(3)
                  .err())
          .containsOnlyOnce("--max-requests 6");
      assertThat(provider.requests).hasSize(3);
    }
  }

  @Test
  void aBatchFileIsAPlanAndTheFlagsWin() throws IOException {
    AddTask.write(project, "other");
    project.replace("tasks/shell/other/task.toml", "\"core\"", "\"extended\"");
    recordingAgents("", "a");
    Files.move(project.dir.resolve("sanity.toml"), project.dir.resolve("settings.toml"));
    project.write(
        "plan.toml",
        "\uFEFF"
            + """
            [defaults]
            lang = "Shell"
            tasks = ""
            difficulty = "hard, expert"
            timeout = 77
            parallel = 2
            repeat = 2
            keep_workspaces = true
            use_mcp_tools = false
            use_skills = false
            disable_mcp = true
            no_sandbox = false
            legacy = false

            [[runs]]
            agent = "a"
            model = "é"
            reasoning = ""
            timeout = 55
            repeat = 1

            [[runs]]
            agent = "reference"
            timeout = 0
            """
                .replace("\n", "\r\n"));
    String batch = "--config settings.toml batch --tasks-dir tasks --config plan.toml";
    assertThat(project.sanity(batch + " --repeat 3 --dry-run --json").exits(0).json().path("runs"))
        .hasSize(6);
    assertThat(project.sanity(batch + " --output out").exits(0).out())
        .contains("timeout differs: 55 s for a (é); 77 s for reference");

    assertThat(folders()).containsExactly("a", "reference_r1", "reference_r2");
    assertThat(project.has("out/a/shell-other/workspace")).isTrue();
    project.sanity("eval --resume out").exits(0);
  }

  @Test
  void aBatchFilesProblemsComeWithTheirLines() throws IOException {
    project.write(
        "plan.toml",
        "[defaults]\nrepaet = 2\ntasks = \"nope\"\n[[runs]]\nagent = \"clade\"\n[[runs]]\nmodel = \"m\"\n");
    assertThat(project.sanity("batch --config plan.toml").exits(2).err())
        .contains(
            "plan.toml:2: unknown key",
            "plan.toml:5: agent: unknown agent \"clade\"",
            "agent is missing",
            "unknown task \"nope\"");
    assertThat(project.sanity("batch").exits(2).err()).contains("--config: is missing");
  }

  @Test
  void minScoreFailsARunWhoseWeakestAgentIsBelowIt() {
    String eval = "eval --tasks-dir tasks --agent ";
    project.sanity(eval + "reference --min-score 100").exits(0);
    assertThat(project.sanity(eval + "reference,noop --min-score 0.5").exits(1).err())
        .contains("noop passed 0.0%, which is below");
    project.sanity(eval + "noop --min-score 101").exits(2);
    assertThat(project.sanity("clean --eval --force").exits(0).out()).contains("reference-noop");
  }
}
