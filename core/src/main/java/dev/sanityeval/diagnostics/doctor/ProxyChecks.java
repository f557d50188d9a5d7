package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.diagnostics.doctor.ConnectionProbe.UnreachableException;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks the proxies that an agent's commands would use.
 *
 * @param network whether a proxy beyond loopback may be contacted
 */
record ProxyChecks(
    ProcessEnvironment agent,
    ProjectRepository repository,
    ConnectionProbe probe,
    boolean network) {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:([a-zA-Z][a-zA-Z0-9]*)://)?(?:.*@)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?(?:/.*)?");

  /** The port that git and curl use for a proxy that names none. */
  private static final int DEFAULT_PORT = 1080;

  void run(CheckResults results) throws IOException {
    checkVariables(results.check("network.proxy", FailureLayer.NETWORK));
    checkNoProxy(results.check("network.no_proxy", FailureLayer.NETWORK));
    checkGit(results.check("network.git_proxy", FailureLayer.NETWORK));
  }

  private void checkVariables(Check check) throws IOException {
    Map<String, List<String>> namesByValue = new LinkedHashMap<>();
    for (var variable : agent.matching(name -> name.matches("(?i)(https?|all)_proxy")).entrySet()) {
      String value = variable.getValue().strip();
      namesByValue.computeIfAbsent(value, _ -> new ArrayList<>()).add(variable.getKey());
    }
    namesByValue.remove("");
    for (Map.Entry<String, List<String>> proxy : namesByValue.entrySet()) {
      List<String> names = proxy.getValue();
      String removal =
          "Run `unset " + String.join(" ", names) + "`, and remove it from the file that sets it";
      checkProxy(check, String.join(", ", names), proxy.getKey(), "", removal);
    }
    check.otherwiseOk("No proxy variable is set.");
  }

  private void checkNoProxy(Check check) {
    String exempt = agent.get("no_proxy").or(() -> agent.get("NO_PROXY")).orElse("");
    boolean proxied =
        Stream.of("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
            .anyMatch(name -> agent.get(name).isPresent());
    if (proxied && !exempt.strip().equals("*") && !exempt.contains("localhost")) {
      String hosts = "localhost,127.0.0.1,::1" + (exempt.isEmpty() ? "" : "," + exempt);
      check.warn(
          "no_proxy does not name localhost, so requests to a project's own test server go to the proxy.",
          "Run `export no_proxy=" + ShellQuoting.quote(hosts) + "`.");
    }
  }

  private void checkGit(Check check) throws IOException {
    for (var setting : repository.settings("^(https?|remote)\\.(.*\\.)?proxy$", check)) {
      // An empty value turns the proxy off.
      if (!setting.value().isBlank()) {
        String note =
            setting.key().startsWith("https.")
                ? " git itself reads only http.proxy, for https too; this key is usually set along with it."
                : " For git it overrides the proxy variables.";
        checkProxy(check, setting.describe(), setting.value().strip(), note, setting.removal());
      }
    }
    check.otherwiseOk("git has no proxy of its own.");
  }

  private void checkProxy(Check check, String setting, String value, String note, String removal)
      throws IOException {
    String subject = "The proxy in " + setting;
    Matcher address = ADDRESS.matcher(value);
    int port = address.matches() ? portOf(address) : 0;
    if (port < 1 || port > 0xffff) {
      // The value is not shown, because it may hold a password.
      check.fail(
          subject + " is not a valid address." + note,
          removal + ". Or write it as http://HOST:PORT.");
      return;
    }
    String host = address.group(2);
    String named = subject + ", " + host + ":" + port + ",";
    if (!network && !Proxies.isLoopback(host)) {
      check.unchecked(named + " is on another machine.", "Run `sanity doctor --network`.");
      return;
    }
    String error = probe.checkPort(host, port).map(UnreachableException::describe).orElse(null);
    if (error == null) {
      check.ok(named + " accepts connections.");
    } else {
      check.fail(
          named + " is unreachable (" + error + ")." + note, removal + ". Or start the proxy.");
    }
  }

  private static int portOf(Matcher address) {
    int usual = "https".equalsIgnoreCase(address.group(1)) ? 443 : DEFAULT_PORT;
    return address.group(3) == null ? usual : Integer.parseInt(address.group(3));
  }
}
