package dev.sanityeval.diagnostics.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.DoctorProjectTest;
import dev.sanityeval.testing.MockProxy;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Project;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DoctorNetworkTest extends DoctorProjectTest {
  @Test
  void deadProxiesAndBadCertificateSettingsFailAndTheFixForGitWorks() throws Exception {
    try (MockServer live =
        new MockServer((_, exchange) -> MockServer.send(exchange, 404, "text/plain", ""))) {
      project.env.put("http_proxy", live.url());
      project.env.put("HTTPS_PROXY", "http://me:hunter2@127.0.0.1:1");
      project.env.put("all_proxy", "not an address");
      project.env.put("SSL_CERT_FILE", "gone.pem");
      project.env.put("NODE_EXTRA_CA_CERTS", project.write("page.pem", "<html>").toString());
      sh(
          "git config --global http.proxy 127.0.0.1:1; git config https.proxy socks5://localhost:1; git config http.sslVerify false");
      String fetch = "git ls-remote " + live.url() + "/repo";
      project.shell(fetch).exits(128);
      assertThat(live.requests).as("git's own proxy wins").isEmpty();

      doctor("", 1);

      assertThat(all("network.proxy"))
          .satisfiesExactly(
              check ->
                  assertThat(check)
                      .startsWith("fail: The proxy in HTTPS_PROXY, 127.0.0.1:1, is unreachable"),
              check ->
                  assertThat(check)
                      .startsWith("fail: The proxy in all_proxy is not a valid address"),
              check -> assertThat(check).startsWith("ok: The proxy in http_proxy"));
      assertThat(report().toString()).doesNotContain("hunter2");
      assertThat(only("network.no_proxy")).startsWith("warn: ");
      assertThat(all("network.certificates"))
          .satisfiesExactly(
              check ->
                  assertThat(check).startsWith("fail: SSL_CERT_FILE").contains("does not exist"),
              check -> assertThat(check).startsWith("fail: NODE_EXTRA_CA_CERTS").contains("PEM"),
              check -> assertThat(check).startsWith("warn: git's http.sslverify"));
      assertThat(all("network.git_proxy")).hasSize(2).allMatch(check -> check.startsWith("fail: "));
      for (String check : all("network.git_proxy")) {
        sh(advice(check));
      }
      assertThat(sh("git config --list")).doesNotContain("proxy");
      project.shell(fetch).exits(128);
      assertThat(live.requests).isNotEmpty();
    }
  }

  /** Names come from a file, so no resolver is asked. */
  private void withHosts(String flags, int exitCode) throws Exception {
    Path hosts =
        project.write("hosts", "127.0.0.1 localhost provider.test wrong-name.test proxy.test\n");
    keep(
        project
            .start(Project.java("-Djdk.net.hosts.file=" + hosts), "doctor --json " + flags)
            .await()
            .exits(exitCode));
  }

  private void provider(String name, String url) throws IOException {
    project.append(
        "sanity.toml",
        "[providers.%s]\nprotocol = \"openai\"\nbase_url = \"%s\"\napi_key = \"sk-dummy-0123\"\n"
            .formatted(name, url));
  }

  @Test
  @Tag("slow")
  void onlyNetworkContactsProvidersAndItDistinguishesTheFailures() throws Exception {
    try (MockServer server = MockServer.secure(project, (_, _) -> {});
        MockProxy proxy = new MockProxy(URI.create(server.url()).getPort())) {
      String named = server.url().replace("127.0.0.1", "provider.test");
      provider("a", named);
      provider("b", "https://unknown.test");
      provider("c", "https://provider.test:1");
      provider("d", named.replace("provider", "wrong-name"));

      withHosts("--network", 1);
      assertThat(all("network.provider"))
          .satisfiesExactly(
              check ->
                  assertThat(check)
                      .startsWith("fail: ")
                      .contains("TLS failure: its certificate is not trusted", "SSL_CERT_FILE"),
              check -> assertThat(check).startsWith("fail: ").contains("DNS failure"),
              check -> assertThat(check).startsWith("fail: ").contains("connection failure"),
              check -> assertThat(check).startsWith("fail: ").contains("TLS failure"));

      project.env.put("SSL_CERT_FILE", "authority.pem");
      project.env.put(
          "https_proxy", "http://me:hunter2@" + proxy.address().replace("127.0.0.1", "proxy.test"));
      withHosts("", 0);
      assertThat(only("network.provider") + only("network.proxy"))
          .containsPattern("Not checked.*Not checked");
      assertThat(proxy.heads).isEmpty();

      withHosts("--network", 1);
      assertThat(all("network.provider").get(2))
          .matches("ok: .*Direct: connection failure.*Through the proxy.*: reached.*");
      assertThat(all("network.provider").get(3))
          .startsWith("fail: ")
          .contains("matching wrong-name.test");
      assertThat(proxy.heads)
          .hasSize(4)
          .allMatch(head -> head.contains("Proxy-Authorization: Basic "));

      project.env.put("https_proxy", Project.NOWHERE);
      withHosts("--network", 1);
      assertThat(all("network.provider").getFirst())
          .matches("fail: .*Direct: reached.*connection failure.*no_proxy=\"provider.test.*");
      assertThat(server.requests).as("no request, so no key").isEmpty();
    }
  }
}
