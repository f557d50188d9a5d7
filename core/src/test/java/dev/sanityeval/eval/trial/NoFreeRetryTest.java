package dev.sanityeval.eval.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class NoFreeRetryTest extends OwnerTableTest {
  @Test
  @Tag("slow")
  void anErrorAfterAnAnswerIsTheAgentsUnlessAPlainRequestFailsToo() throws IOException {
    assertOwners(
        "",
        """
        asks-401        | ask; fail 401                                | agent request_refused
        asks-402        | ask; fail 402                                | agent request_refused
        asks-422        | ask; fail 422                                | agent request_refused
        asks-429        | ask; fail 429                                | agent request_refused
        asks-404        | ask; fail 404                                | agent request_refused
        asks-cut        | ask; fail cut                                | agent request_refused
        asks-error      | ask; fail error                              | agent request_refused
        chat-500        | ask; fail 500                                | agent request_refused
        responses-403   | ask; fail 403                                | agent request_refused
        gemini-404      | ask; fail 404                                | agent request_refused
        one-api         | ask; endpoint=/v1/responses; ask             | agent request_refused
        needs-header    | ask -H x-team:a; ask                         | agent request_refused
        other-model     | ask; miss; model=missing; tools              | agent request_refused
        many-models     | m=$model; for i in $(seq 33); do model=x$i; fail 400; done; model=$m; ask | agent tests_failed
        exits-127       | ask; exit 127                                | agent tests_failed
        refused-host    | ask; curl -s https://refused.test            | agent tests_failed
        kills-sandbox   | ask; kill -TERM 1 $PPID; kill -9 -1 $$       | agent tests_failed
        down-404        | ask; miss; down 404                          | provider bad_model
        down-400        | ask; miss; down 400                          | provider provider_refused
        chat-down       | ask; miss; down 429                          | provider rate_limited
        responses-down  | ask; miss; down cut                          | provider stream_error
        gemini-down     | ask; miss; down 503                          | provider server_error
        just-ended      | ask; down 500 1 |grep -q Done && SOLVE       | pass
        title-only      | ask; model=real; tools -H 'x-down: 529 99'   | provider server_error
        turn-ended      | tools; miss; down 500                        | agent tests_failed
        turn-not-ended  | tools -H x-call:1; miss; down 500            | provider server_error
        sub-agent-ended | tools -H x-call:1; tools; miss; down 500     | provider server_error
        """
            .replace("SOLVE", AddTask.SOLVE));

    assertThat(text(trialOf("asks-404"), "/error"))
        .contains("answered a plain request", "answered 404");
    assertThat(project.read("out/asks-404/shell-add/gateway.log"))
        .contains("probe of asks-404: answered");
    assertThat(trialOf("asks-404").at("/usage/output_tokens").asInt())
        .as("one answer and two probes")
        .isEqualTo(60);
  }

  @Test
  void whereAPlainRequestCannotTellARequestThatWasAnsweredDecides() throws IOException {
    assertOwners(
        "",
        """
        small-credit    | ask; down 402                                 | provider no_quota
        small-rate      | ask; down 429                                 | provider rate_limited
        small-asks      | ask; fail 429; fail 429                       | agent request_refused
        picky-400-down  | tools -H x-call:1; tools -H 'x-down: 500 99'  | provider server_error
        picky-400-asks  | tools -H x-call:1; ask                        | agent request_refused
        picky-403-asks  | tools -H x-call:1; tools -H x-fail:500        | agent request_refused
        """);
    assertThat(project.read("out/small-asks/shell-add/gateway.log"))
        .containsOnlyOnce("repeats the largest request");
  }

  @Test
  void aMissFollowedByA404StaysAMissAcrossResumes() throws IOException {
    for (int i = 0; i < 3; i++) {
      AddTask.write(project, "more-" + i);
    }
    AtomicInteger answers = new AtomicInteger();
    try (MockServer provider =
        new MockServer((seen, exchange) -> {
          boolean right = seen.body().contains("solve") && answers.getAndIncrement() % 2 == 0;
          String turn =
              seen.body().contains("previous") ? "error: 404" : right ? "say: RIGHT" : "say: WRONG";
          ScriptedProvider.playing("turns: [" + turn + "]").respond(seen, exchange);
        })) {
      String script =
          """
          post /v1/messages '{"model": "m", "system": "solve"}' | grep -q RIGHT && %s && exit
          post /v1/messages '{"model": "m", "previous": "none"}'
          """
              .formatted(AddTask.SOLVE);
      eval(provider, script, "--model m").exits(0);
      project.sanity("eval --resume out").exits(0);
      project.sanity("eval --resume out").exits(0);
    }

    assertThat(answers).hasValue(4);
    assertThat(text(project.summary(), "/passed") + " " + text(project.summary(), "/failed"))
        .isEqualTo("2 2");
  }

  @Test
  void aTrialWithNoAnswerIsUnscoredAndResumeRunsIt() throws IOException {
    AddTask.write(project, "crashes");
    AtomicBoolean onHold = new AtomicBoolean(true);
    try (MockServer provider =
        new MockServer((seen, exchange) ->
            ScriptedProvider.playing(onHold.get() ? "turns: [error: 400]" : ANSWERS)
                .respond(seen, exchange))) {
      String mark = project.write("shared/broken", "yes").toString();
      project.write("sanity.toml", "sandbox.shared_readonly_dirs = [\"" + mark + "\"]\n");
      eval(
              provider,
              "grep -q crashes README.md && [ -s %s ] && exit 1; ask -f && %s"
                  .formatted(mark, AddTask.SOLVE),
              "")
          .exits(3);
      assertThat(List.of(blame(0), blame(1)))
          .containsExactly("provider provider_refused", "environment model_not_reached");
      assertThat(project.summary().path("pass_rate").isNull()).isTrue();

      onHold.set(false);
      project.write("shared/broken", "");
      project.sanity("eval --resume out").exits(0);
    }

    assertThat(text(project.summary(), "/passed")).isEqualTo("2");
  }

  @Test
  void aScriptWithNoProviderIsScoredEvenUnderMock() throws IOException {
    project.write("script.yaml", ANSWERS);

    assertThat(text(project.trialOf("true", "--mock script.yaml"), "/status")).isEqualTo("fail");
  }

  @Test
  void aFaultInALaterAttemptDoesNotWipeAWholeOne() throws IOException {
    assertOwners(
        "--max-attempts 2",
        """
        in-second | if grep -q 'attempt 2'; then down 500; else ask; fi            | agent tests_failed
        in-first  | ask; down cut                                                  | provider stream_error
        locks-out | ask; chmod 000 /workspace; rm -rf /tmp/* ~/*                   | agent tests_failed
        provokes  | if grep -q 'attempt 2'; then SOLVE; else ask; fail 404; fi     | pass
        """
            .replace("SOLVE", AddTask.SOLVE));

    assertThat(text(trialOf("in-first"), "/attempts")).isEqualTo("1");
  }

  @Test
  void anAgentCannotMakeItsOwnTrialUncountable() throws IOException {
    assertOwners(
        "--max-cost 100",
        """
        unpriced       | ask; miss; model=homemade; tools                 | agent trial_cap
        avoids-usage   | for i in 1 2 3 4; do fail no-usage; done         | agent trial_cap
        gets-no-usage  | for i in 1 2 3 4; do down no-usage; done         | environment uncountable
        """);
  }

  @Test
  void usingUpTheRunsCapAfterTheModelHasFinishedIsNoRetry() throws IOException {
    try (MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      String script =
          "post /v1/messages '{\"model\": \"m\", \"tools\": [{}]}'; while ask -f; do :; done";
      eval(provider, script, "--max-requests 3").exits(0);
    }

    assertThat(blame(0)).isEqualTo("agent tests_failed");
  }

  @Test
  void aSelfReportedFaultAfterAnAnswerCountsOnlyIfTheCliMeetsItAgain() throws IOException {
    String answer = "echo '{\"type\":\"item.started\"}'; ";
    String limit = "echo '{\"type\":\"error\",\"message\":\"status 429\"}'";
    String keys = "like = \"codex\"\nprovider = \"\"";
    project.agent("forged", answer + "if [ -e add.sh ]; then " + limit + "; fi", keys);
    project.agent("limited", "if [ -e add.sh ]; then " + answer + "fi; " + limit, keys);

    project.eval("forged,limited", "").exits(3);

    assertThat(text(trialOf("forged"), "/failure/owner")).isEqualTo("agent");
    assertThat(text(trialOf("limited"), "/failure/kind")).isEqualTo("rate_limited");
    assertThat(project.read("out/limited/shell-add/probe.log")).contains("429");
  }

  @Test
  @Tag("slow")
  void keepAlivesUntilTheIdleTimeoutAreAStallInEveryApi() throws IOException {
    assertOwners(
        "",
        """
        messages-idle  | fail stall                 | provider stall
        chat-idle      | fail stall                 | provider stall
        responses-idle | fail stall                 | provider stall
        gemini-idle    | fail stall                 | provider stall
        asks-for-it    | ask; fail stall            | agent request_refused
        stalls-later   | ask; down stall            | provider stall
        floods         | ask; for i in $(seq 9); do ask & done; wait; down 429 3 | agent request_refused
        """);
  }

  @Test
  @Tag("slow")
  void soAreKeepAlivesUntilTheAgentsTimeout() throws IOException {
    assertOwners(
        "--timeout 6",
        """
        messages-late  | fail stall      | provider stall
        chat-late      | fail stall      | provider stall
        responses-late | fail stall      | provider stall
        gemini-late    | fail stall      | provider stall
        asks-for-it    | ask; fail stall | agent agent_timeout
        stalls-later   | ask; down stall | provider stall
        """);
  }
}
