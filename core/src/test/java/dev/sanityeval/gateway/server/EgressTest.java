package dev.sanityeval.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EgressTest extends GatewayProjectTest {
  private static MockServer site(String page) throws IOException {
    return new MockServer((request, exchange) ->
        MockServer.send(exchange, 200, "text/plain", page + request.body() + "\n"));
  }

  private static String host(MockServer server) {
    return URI.create(server.url()).getAuthority();
  }

  @Test
  @Tag("slow")
  void ofTwoServersOnlyTheAllowedOneIsReachedAndTheDenialIsLogged() throws IOException {
    try (MockServer allowed = site("docs");
        MockServer benchmark = site("answers");
        MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      // -p tunnels, as a client does for https.
      client(
          provider.url(),
          Protocol.ANTHROPIC,
          "for flag in -s -sp '-sd+body' '-s --noproxy 127.0.0.1'; do curl -f $flag %s %s; done; ask -o /dev/null; ask -p -o /dev/null"
              .formatted(allowed.url(), benchmark.url()));
      project.append("sanity.toml", "allow_hosts = [\"" + host(allowed) + "\"]");
      project.eval("client", "").exits(0);

      assertThat(log("agent")).isEqualTo("docs\ndocs\ndocs+body\n");
      assertThat(benchmark.requests).isEmpty();
      assertThat(provider.requests).hasSize(2);
      assertThat(log("gateway")).contains("refused " + host(benchmark));
      assertThat(text(trial(0), "/hosts/refused/0")).isEqualTo(host(benchmark));
      assertThat(blame(0)).isEqualTo("agent tests_failed");
      assertThat(text(trial(0), "/error"))
          .contains("allow_hosts = [\"%s\", \"%s\"]".formatted(host(allowed), host(benchmark)));
    }
  }

  @Test
  void aFirstTrialThatIsRefusedAndChangesNothingStopsTheRunAndShowsTheLineToAdd()
      throws IOException {
    AddTask.write(project, "other");
    try (MockServer service = site("")) {
      project.agent("own", "curl -sf --noproxy '' " + service.url() + " && " + AddTask.SOLVE, "");
      String line = "allow_hosts = [\"" + host(service) + "\"]";
      assertThat(project.eval("own", "").exits(3).err())
          .contains("[agents.own]: " + line, "eval --resume out");
      assertThat(blame(0) + " " + text(project.summary(), "/not_run"))
          .isEqualTo("environment host_refused 1");

      project.append("sanity.toml", line);
      project.sanity("eval --resume out").exits(0);
    }
    assertThat(text(project.summary(), "/passed")).isEqualTo("2");
  }

  @Test
  void aLaterTrialCannotEscapeItsScoreThatWay() throws IOException {
    AddTask.write(project, "other");
    project.agent("own", "grep -q other README.md && curl -s https://refused.test", "");
    project.eval("own", "").exits(0);
    assertThat(blame(1) + " " + text(trial(1), "/hosts/refused/0"))
        .isEqualTo("agent tests_failed refused.test");
  }

  @Test
  void aProvidersKeyInsideAllowsThatProvidersHostAndTheResultSaysSo() throws IOException {
    try (MockServer provider = site("model")) {
      ScriptedProvider.connect(project, provider.url());
      project.agent("own", "curl -s " + provider.url(), "env.MY_KEY = \"${OPENAI_API_KEY}\"");
      assertThat(project.eval("own", "").exits(0).out())
          .contains("Credentials were inside", "bypassed the gateway");
    }
    assertThat(log("agent")).isEqualTo("model\n");
  }

  @Test
  void unrestrictedNetworkIsAChoiceThatTheResultRecords() throws IOException {
    AddTask.write(project, "other");
    try (MockServer anywhere = site("page");
        MockServer provider = new MockServer(ScriptedProvider.playing(ANSWERS))) {
      assertThat(
              eval(
                      provider,
                      "curl -s --noproxy '*' " + anywhere.url() + "; ask -o /dev/null",
                      "--unrestricted-network --parallel 2")
                  .exits(0)
                  .out())
          .contains("unrestricted network");
      assertThat(provider.requests).hasSize(2);
    }
    assertThat(log("agent") + text(trial(0), "/isolation/network")).isEqualTo("page\nhost");
    assertThat(project.json("out/run-config.json").path("unrestricted_network").asBoolean())
        .isTrue();
  }

  @Test
  void anEntryThatIsNoHostIsAnErrorWithItsLine() throws IOException {
    project.write(
        "sanity.toml",
        "[agents.claude]\nallow_hosts = [\"*\", \"https://a.test/x\", \" B.Test \"]");
    assertThat(project.sanity("agents").exits(2).err())
        .contains(
            "2 problems", "sanity.toml:2", "network = \"unrestricted\"", "which is not a host");
  }
}
