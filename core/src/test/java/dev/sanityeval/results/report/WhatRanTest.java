package dev.sanityeval.results.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Every report names the models that answered, the agent's version and the discarded tries. */
class WhatRanTest extends GatewayProjectTest {
  private static final String WARNING =
      "Warning: the run asked for model-1, but in 1 of 1 trial the main model was m.";

  @Test
  void aScoreIsCreditedToTheModelThatDidTheWork() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      String script = "[ $1 = --version ] && exec echo 4.5.6; ask; " + AddTask.SOLVE;
      client(provider.url(), Protocol.ANTHROPIC, script);
      project.append("sanity.toml", "version_args = [\"--version\"]\n");
      Outcome plan = project.eval("client", "--model model-1,m").exits(0);
      assertThat(plan.out()).contains("client (m instead of model-1)", WARNING);
    }
    String run = "out/" + project.json("out/plan.json").at("/runs/0/folder").asString();
    List<String> reports =
        List.of(
            project.read("out/report.md").replace("\\", ""),
            project.read("out/report.html"),
            project.read(run + "/report.md").replace("\\", ""),
            project.sanity("show " + run).exits(0).out(),
            project.sanity("compare out").exits(0).out());
    assertThat(reports)
        .allSatisfy(report ->
            assertThat(report)
                .contains("m instead of model-1", "Answered by m. Agent version: 4.5.6.", WARNING));
    assertThat(project.sanity("verify out").exits(0).out()).containsOnlyOnce(WARNING);

    JsonNode submission = project.json(run + "/submission.json");
    assertThat(text(submission, "/model")).isEqualTo("m");
    assertThat(text(submission, "/requested_model")).isEqualTo("model-1");
    assertThat(text(submission, "/agent_versions/0")).isEqualTo("4.5.6");
    assertThat(text(submission, "/warnings/0")).isEqualTo(WARNING);
    JsonNode runs = project.json("out/comparison.json").path("runs");
    assertThat(text(runs, "/0/main_model")).isEqualTo("m");
    assertThat(text(runs, "/1/label")).isEqualTo("client (m)");
    assertThat(runs.at("/1/caveats").toString()).doesNotContain("Warning");

    project.sanity("export " + run + " --format csv -o trials.csv").exits(0);
    assertThat(project.read("trials.csv")).contains(",main_model,agent_version", ",m,4.5.6");
    project.sanity("export " + run + " --format atif -o trial.json").exits(0);
    assertThat(text(project.json("trial.json"), "/agent/model_name")).isEqualTo("m");
    project
        .sanity("export " + run + " --format sanityharness --tasks-dir tasks -o theirs")
        .exits(0);
    assertThat(text(project.json("theirs/submission.json"), "/model")).isEqualTo("m");
  }

  @Test
  void aCheapModelThatReadsMuchIsNotTheMainOne() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      String small = "post /v1/messages '{\"model\": \"small\"}'; ";
      client(provider.url(), Protocol.ANTHROPIC, small.repeat(3) + "ask; " + AddTask.SOLVE);
      project.append("sanity.toml", "[prices.small]\ninput = 1\noutput = 2\n");
      assertThat(project.eval("client", "--model m").exits(0).out())
          .contains("Answered by m, small.")
          .doesNotContain("Warning");
    }
  }

  @Test
  void aTitleWrittenDuringAnOutageMakesNoMainModel() throws IOException {
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            ScriptedProvider.playing(
                    seen.body().contains("small") ? ANSWERS : "turns: [error: 402]")
                .respond(seen, exchange))) {
      String script = "post /v1/messages '{\"model\": \"small\"}'; ask";
      assertThat(eval(provider, script, "--model m").exits(3).out())
          .contains("Answered by small.")
          .doesNotContain("Warning", "instead of");
    }
    assertThat(project.summary().path("main_model").isNull()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"m", "umpire"})
  void aJudgeNeitherCountsNorHidesAModelThatTheAgentUsedToo(String judge) throws IOException {
    project.write(
        "cases/cases.yaml",
        "{id: a, input: {prompt: Hi}, assertions: {type: judge, rubric: Kind}}");
    String ruling = "turns: [say: '{\"reason\": \"Yes.\", \"pass\": true}']";
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            ScriptedProvider.playing(seen.body().contains("rubric") ? ruling : ANSWERS)
                .respond(seen, exchange))) {
      String script = "post /v1/messages '{\"model\": \"small\"}'; ask; ask";
      client(provider.url(), Protocol.ANTHROPIC, script);
      String line = "test cases --mode live --agent client --output out --judge-model anthropic/";
      project.sanity(line + judge).exits(0);
    }
    assertThat(project.summary().path("models_answered").toString()).isEqualTo("[\"m\",\"small\"]");
  }

  @ParameterizedTest
  @CsvSource({
    "claude-opus-5-5, claude-opus-5-5-20261001, false",
    "anthropic/claude-opus-5.5, claude-opus-5-5, false",
    "sonnet, claude-sonnet-5, false",
    "Sonnet[1m], claude-sonnet-5, false",
    "flash-lite, gemini-3-flash-lite, false",
    "anthropic/claude-sonnet-4.5, anthropic/claude-4.5-sonnet-20250929, false",
    "z-ai/glm-5.2:nitro, z-ai/glm-5.2, false",
    "gemini-flash-latest, gemini-3.8-flash, false",
    ", claude-sonnet-5, false",
    "claude-sonnet-4-5, anthropic/claude-4-sonnet-20250522, true",
    "qwen3:32b, qwen3:8b, true",
    "gemini-pro-latest, gemini-3.8-flash, true",
    "opus, claude-sonnet-5, true",
    "gpt-5, gpt-5-mini, true",
    "gemini-3-pro, gemini-3-flash, true"
  })
  void anotherSpellingIsNoSubstitute(String asked, String answered, boolean substitute) {
    ObservedAgent observed = new ObservedAgent(answered, List.of(answered), List.of());
    assertThat(observed.modelToCredit(asked)).isEqualTo(substitute ? answered : asked);
  }

  @Test
  void discardedTriesAreShownWithTheScoreThatALaterTryGot() throws IOException {
    MockServer.Responder healthy = ScriptedProvider.playing(ANSWERS);
    AtomicInteger status = new AtomicInteger(402);
    MockServer.Responder responder =
        (seen, exchange) -> {
          if (status.get() == 200) {
            healthy.respond(seen, exchange);
          } else {
            MockServer.send(exchange, status.get(), "application/json", "{}");
          }
        };
    Outcome last;
    try (MockServer provider = new MockServer(responder)) {
      eval(provider, "ask | grep -q Done && " + AddTask.SOLVE, "").exits(3);
      project.sanity("eval --resume out").exits(3);
      status.set(401);
      project.sanity("eval --resume out").exits(3);
      status.set(200);
      last = project.sanity("eval --resume out").exits(0);
    }
    List<String> reports =
        List.of(
            last.out(),
            project.read("out/report.md").replace("\\", ""),
            project.read("out/report.html"),
            project.sanity("compare out out").exits(0).out(),
            project.sanity("verify out").exits(0).out());
    assertThat(reports)
        .allSatisfy(report ->
            assertThat(report)
                .contains("3 tries were discarded: 2 no_quota (provider), 1 bad_key (provider)."));
    assertThat(project.summary().at("/discarded_tries/0").toString())
        .isEqualTo("{\"owner\":\"provider\",\"kind\":\"no_quota\",\"count\":2}");
    assertThat(project.json("out/submission.json").path("discarded_tries"))
        .isEqualTo(project.summary().path("discarded_tries"));
  }
}
