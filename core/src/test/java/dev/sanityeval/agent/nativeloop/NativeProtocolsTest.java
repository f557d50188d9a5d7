package dev.sanityeval.agent.nativeloop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.NativeProjectTest;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What the native agent sends to each API, and what it makes of the answers. */
class NativeProtocolsTest extends NativeProjectTest {
  private static JsonNode json(String text) {
    return Json.parse(text.replace('\'', '"')).orElseThrow();
  }

  /** Streams these events, one a line, as its first answer, and then says that it is done. */
  private static MockServer first(String events) throws IOException {
    AtomicBoolean answered = new AtomicBoolean();
    MockServer.Responder rest = ScriptedProvider.playing("turns: [say: Done.]");
    return new MockServer((seen, exchange) -> {
      if (answered.getAndSet(true)) {
        rest.respond(seen, exchange);
      } else {
        MockServer.send(
            exchange,
            200,
            "text/event-stream",
            events.lines().map(line -> "data: " + json(line) + "\n\n").collect(joining()));
      }
    });
  }

  private void run(MockServer server, Api api, String flags) throws IOException {
    provider(server, api);
    project.eval("native", "--model own/m " + flags).exits(0);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void itSolvesABuiltInTask(Api api) throws IOException {
    String script =
        "turns:\n- read: bank.go\n- write: {path: bank.go, content: %s}\n- shell: go test ./...\n"
            .formatted(
                Json.compact(Files.readString(Path.of("tasks/go/bank-account/solution/bank.go"))));
    try (MockServer server = new MockServer(ScriptedProvider.playing(script))) {
      provider(server, api);
      project
          .sanity("eval --agent native --model own/m --tasks go/bank-account --output out")
          .exits(0);

      assertThat(server.requests)
          .hasSize(4)
          .map(ScriptedProvider::request)
          .allMatch(request -> request.codec().api() == api && request.codec().streams(request));
      assertThat(server.requests.getLast().body()).containsPattern("ok +\\\\t");
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
    assertThat(project.filesWith("out", ScriptedProvider.KEY)).isEmpty();
    project.sanity("verify out").exits(0);
  }

  @Test
  void messagesGetsItsThinkingBlocksBackAsTheyCame() throws IOException {
    try (MockServer server =
        first(
            """
            {'type':'message_start','message':{'model':'m','content':[],'usage':{'input_tokens':10}}}
            {'type':'content_block_start','index':0,'content_block':{'type':'thinking','thinking':'','signature':''}}
            {'type':'content_block_delta','index':0,'delta':{'type':'thinking_delta','thinking':'Let me '}}
            {'type':'content_block_delta','index':0,'delta':{'type':'thinking_delta','thinking':'look.'}}
            {'type':'content_block_delta','index':0,'delta':{'type':'signature_delta','signature':'SIG'}}
            {'type':'content_block_start','index':1,'content_block':{'type':'redacted_thinking','data':'SEALED'}}
            {'type':'content_block_start','index':2,'content_block':{'type':'text','text':''}}
            {'type':'content_block_start','index':3,'content_block':{'type':'tool_use','id':'a','name':'Bash','input':{}}}
            {'type':'content_block_delta','index':3,'delta':{'type':'input_json_delta','partial_json':'{\\'command\\':'}}
            {'type':'content_block_delta','index':3,'delta':{'type':'input_json_delta','partial_json':'\\'echo hi\\'}'}}
            {'type':'content_block_start','index':4,'content_block':{'type':'tool_use','id':'b','name':'Bash','input':{}}}
            {'type':'content_block_delta','index':4,'delta':{'type':'input_json_delta','partial_json':'{\\'comm'}}
            {'type':'message_delta','delta':{'stop_reason':'tool_use'},'usage':{'output_tokens':5}}
            {'type':'message_stop'}
            """)) {
      run(server, Api.MESSAGES, "--reasoning High");

      JsonNode next = body(server, 1);
      assertThat(next.at("/messages/1/content"))
          .isEqualTo(
              json(
                  """
                  [{'type':'thinking','thinking':'Let me look.','signature':'SIG'},
                   {'type':'redacted_thinking','data':'SEALED'},
                   {'type':'tool_use','id':'a','name':'Bash','input':{'command':'echo hi'}},
                   {'type':'tool_use','id':'b','name':'Bash','input':{}}]
                  """));
      assertThat(next.at("/messages/2/content/0"))
          .isEqualTo(
              json("{'type':'tool_result','tool_use_id':'a','content':'hi','is_error':false}"));
      assertThat(next.at("/messages/2/content/1").toString())
          .contains("not a valid JSON object", "\"is_error\":true");
      assertThat(next.findValues("cache_control")).hasSize(1);
      assertThat(text(next, "/thinking/type") + " " + text(next, "/output_config/effort"))
          .isEqualTo("adaptive high");
      assertThat(server.requests.getFirst().headers().getFirst("anthropic-version"))
          .isEqualTo("2023-06-01");
      assertThat(server.requests.getFirst().headers().getFirst("x-api-key"))
          .isEqualTo(ScriptedProvider.KEY);
    }
  }

  @Test
  void responsesGetsItsEncryptedItemsBackAndStoresNothing() throws IOException {
    String reasoning = "{'type':'reasoning','id':'rs','summary':[],'encrypted_content':'SEALED'}";
    String message =
        "{'type':'message','id':'ms','role':'assistant','phase':'commentary','content':[{'type':'output_text','text':'Looking.'}]}";
    String call =
        "{'type':'function_call','id':'fc','call_id':'a','name':'Bash','arguments':'{\\'command\\': \\'echo hi\\'}'}";
    try (MockServer server =
        first(
            Stream.of(reasoning, message, call)
                    .map(item -> "{'type':'response.output_item.done','item':" + item + "}\n")
                    .collect(joining())
                + "{'type':'response.completed','response':{'output':[]}}")) {
      run(server, Api.RESPONSES, "--reasoning low");

      JsonNode next = body(server, 1);
      assertThat(next.path("input").valueStream().skip(1))
          .containsExactly(
              json(reasoning),
              json(message),
              json(call),
              json("{'type':'function_call_output','call_id':'a','output':'hi'}"));
      assertThat(next.asObject().retain("store", "include", "reasoning"))
          .isEqualTo(
              json(
                  "{'store':false,'include':['reasoning.encrypted_content'],'reasoning':{'effort':'low'}}"));
    }
  }

  @Test
  void geminiGetsEachSignatureBackInItsOwnPart() throws IOException {
    String signed =
        "{'functionCall':{'id':'a','name':'Bash','args':{'command':'echo one'}},'thoughtSignature':'SIG'}";
    String second = "{'functionCall':{'name':'Bash','args':{'command':'exit 2'}}}";
    try (MockServer server =
        first(
            """
            {'candidates':[{'content':{'role':'model','parts':[{'text':'Looking.'}]}}]}
            {'candidates':[{'content':{'role':'model','parts':[%s,%s]}}]}
            {'candidates':[{'content':{'role':'model','parts':[{'text':''}]},'finishReason':'STOP'}]}
            """
                .formatted(signed, second))) {
      run(server, Api.GEMINI, "--reasoning 2048");

      JsonNode next = body(server, 1);
      assertThat(next.at("/contents/1/parts"))
          .containsExactly(json("{'text':'Looking.'}"), json(signed), json(second));
      assertThat(next.at("/contents/2/parts").findValues("functionResponse"))
          .containsExactly(
              json("{'id':'a','name':'Bash','response':{'output':'one'}}"),
              json("{'name':'Bash','response':{'error':'Exit code 2'}}"));
      assertThat(next.path("generationConfig"))
          .isEqualTo(json("{'thinkingConfig':{'thinkingBudget':2048}}"));
      assertThat(server.requests.getFirst().uri())
          .isEqualTo("/v1beta/models/m:streamGenerateContent?alt=sse");
    }
  }

  @Test
  void geminiIsToldOfACallThatItCouldNotRead() throws IOException {
    try (MockServer server = first("{'candidates':[{'finishReason':'MALFORMED_FUNCTION_CALL'}]}")) {
      run(server, Api.GEMINI, "");

      assertThat(text(body(server, 1), "/contents/2/parts/0/text")).contains("malformed");
    }
  }

  @Test
  void chatGetsItsReasoningBackUnderTheNamesThatItUsed() throws IOException {
    try (MockServer server =
        first(
            """
            {'choices':[{'delta':{'role':'assistant','content':null,'reasoning_content':'Let me ','reasoning_details':[{'type':'reasoning.text','index':0,'text':'Let me '}]}}]}
            {'choices':[{'delta':{'reasoning_content':'look.','reasoning_details':[{'type':'reasoning.text','index':0,'text':'look.','signature':'SIG'},{'type':'reasoning.encrypted','index':0,'data':'SEALED'}]}}]}
            {'choices':[{'delta':{'tool_calls':[{'index':0,'id':'a','function':{'name':'Bash','arguments':'{\\'command\\':'},'extra_content':{'google':{'thought_signature':'GSIG'}}}]}}]}
            {'choices':[{'delta':{'tool_calls':[{'index':0,'id':'','function':{'name':'','arguments':'\\'echo hi\\'}'}}]}}]}
            {'choices':[{'delta':{'tool_calls':[{'index':0,'id':'b','function':{'name':'Read','arguments':'add.sh'}}]},'finish_reason':'tool_calls'}]}
            """)) {
      run(server, Api.CHAT, "--reasoning medium");

      JsonNode next = body(server, 1);
      assertThat(next.at("/messages/2"))
          .isEqualTo(
              json(
                  """
                  {'role':'assistant','content':'','reasoning_content':'Let me look.',
                   'reasoning_details':[{'type':'reasoning.text','index':0,'text':'Let me look.','signature':'SIG'},
                                        {'type':'reasoning.encrypted','index':0,'data':'SEALED'}],
                   'tool_calls':[{'id':'a','type':'function','function':{'name':'Bash','arguments':'{\\'command\\':\\'echo hi\\'}'},
                                  'extra_content':{'google':{'thought_signature':'GSIG'}}},
                                 {'id':'b','type':'function','function':{'name':'Read','arguments':'{}'}}]}
                  """));
      assertThat(next.at("/messages/3"))
          .isEqualTo(json("{'role':'tool','tool_call_id':'a','content':'hi'}"));
      assertThat(text(next, "/messages/4/content")).contains("not a valid JSON object");
      assertThat(text(next, "/reasoning_effort")).isEqualTo("medium");
    }
  }

  @Test
  void anAnswerThatWasCutOffIsNotTakenForTheEnd() throws IOException {
    try (MockServer server =
        first("{'choices':[{'delta':{'content':'First I will'},'finish_reason':'length'}]}")) {
      run(server, Api.CHAT, "");

      assertThat(text(body(server, 1), "/messages/3/content")).contains("cut off");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatIgnoresTheRequestForAStreamWorksToo(Api api) throws IOException {
    MockServer.Responder script = ScriptedProvider.playing("turns:\n" + SOLVE);
    try (MockServer server =
        new MockServer((seen, exchange) ->
            script.respond(
                new MockServer.Seen(
                    seen.uri().replace("streamG", "g"),
                    seen.headers(),
                    seen.body().replace("\"stream\":true", "\"stream\":false")),
                exchange))) {
      run(server, api, "");
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void aLocalServerNeedsNoKeyAndItsModelsNameMayHaveASlash() throws IOException {
    try (MockServer server = new MockServer(ScriptedProvider.playing("turns:\n" + SOLVE))) {
      project.append(
          "sanity.toml",
          "[providers.local]\nprotocol = \"openai\"\nbase_url = \"" + server.url() + "/v1\"\n");
      project.eval("native", "--model local/Qwen/Qwen3:8b").exits(0);

      assertThat(server.requests.getFirst().uri()).isEqualTo("/v1/chat/completions");
      assertThat(server.requests.getFirst().headers()).doesNotContainKey("Authorization");
      assertThat(text(body(server, 0), "/model")).isEqualTo("Qwen/Qwen3:8b");
    }
    assertThat(text(trial(0), "/status")).isEqualTo("pass");
  }

  @Test
  void noCallOfAnAnswerThatEndsInARefusalRuns() throws IOException {
    String call = "{'index':0,'id':'a','function':{'name':'Bash','arguments':'{}'}}";
    try (MockServer server =
        first(
            "{'choices':[{'delta':{'tool_calls':["
                + call
                + "]},'finish_reason':'content_filter'}]}")) {
      run(server, Api.CHAT, "");
    }
    assertThat(project.trace("add")).isEmpty();
    assertThat(log("agent")).contains("ended in a refusal");
  }
}
