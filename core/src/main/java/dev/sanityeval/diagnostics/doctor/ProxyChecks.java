package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The proxies that an agent's commands would use.
 *
 * @param network whether a proxy beyond loopback may be contacted
 */
record ProxyChecks(
    ProcessEnvironment agent,
    ProjectRepository repository,
    ConnectionProbe dialer,
    boolean network) {
  private static final DoctorCheck.Kind VARIABLES =
      new DoctorCheck.Kind("network.proxy", FailureLayer.NETWORK);
  private static final DoctorCheck.Kind GIT =
      new DoctorCheck.Kind("network.git_proxy", FailureLayer.NETWORK);
  private static final DoctorCheck.Kind LOOPBACK =
      new DoctorCheck.Kind("network.no_proxy", FailureLayer.NETWORK);

  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:([a-zA-Z][a-zA-Z0-9]*)://)?(?:.*@)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?(?:/.*)?");

  /** The port of a proxy that names none, for git and curl. */
  private static final int USUAL_PORT = 1080;

  List<DoctorCheck> all() throws IOException {
    Map<String, List<String>> namesByValue = new LinkedHashMap<>();
    agent
        .matching(name -> name.matches("(?i)(https?|all)_proxy"))
        .forEach((name, value) -> {
          if (!value.isBlank()) {
            namesByValue.computeIfAbsent(value.strip(), _ -> new ArrayList<>()).add(name);
          }
        });
    List<DoctorCheck> checks = new ArrayList<>();
    for (Map.Entry<String, List<String>> proxy : namesByValue.entrySet()) {
      List<String> names = proxy.getValue();
      checks.add(
          check(
              VARIABLES,
              "The proxy in " + String.join(", ", names),
              proxy.getKey(),
              "",
              "Run `unset "
                  + String.join(" ", names)
                  + "`, and take it out of the file that sets it"));
    }
    checks = new ArrayList<>(VARIABLES.orOk(checks, "No proxy variable is set."));
    exemption().ifPresent(checks::add);
    checks.addAll(git());
    return checks;
  }

  private Optional<DoctorCheck> exemption() {
    String exempt = agent.get("no_proxy").or(() -> agent.get("NO_PROXY")).orElse("");
    boolean proxied =
        Stream.of("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
            .anyMatch(name -> agent.get(name).isPresent());
    return !proxied || exempt.strip().equals("*") || exempt.contains("localhost")
        ? Optional.empty()
        : Optional.of(
            LOOPBACK.warn(
                "no_proxy does not name localhost, so requests to a project's own test server go to the proxy.",
                "Run `export no_proxy=%s`."
                    .formatted(
                        ShellQuoting.quote(
                            "localhost,127.0.0.1,::1" + (exempt.isEmpty() ? "" : "," + exempt)))));
  }

  private List<DoctorCheck> git() throws IOException {
    Optional<List<ProjectRepository.ConfigValue>> settings =
        repository.settings("^(https?|remote)\\.(.*\\.)?proxy$");
    if (settings.isEmpty()) {
      return List.of(
          GIT.unchecked(
              "git does not give its configuration.",
              "Get `git config --list` to work in the folder."));
    }
    List<DoctorCheck> checks = new ArrayList<>();
    for (ProjectRepository.ConfigValue setting : settings.get()) {
      // An empty value turns the proxy off.
      if (!setting.value().isBlank()) {
        String note =
            setting.key().startsWith("https.")
                ? " git itself reads only http.proxy, for https too; this key is usually set along with it."
                : " For git it overrides the proxy variables.";
        checks.add(
            check(
                GIT,
                "The proxy in " + setting.describe(),
                setting.value().strip(),
                note,
                setting.removal()));
      }
    }
    return GIT.orOk(checks, "git has no proxy of its own.");
  }

  private DoctorCheck check(
      DoctorCheck.Kind kind, String subject, String value, String note, String removal)
      throws IOException {
    Matcher address = ADDRESS.matcher(value);
    int port =
        !address.matches()
            ? 0
            : address.group(3) != null
                ? Integer.parseInt(address.group(3))
                : "https".equalsIgnoreCase(address.group(1)) ? 443 : USUAL_PORT;
    if (port < 1 || port > 0xffff) {
      // Without the text, which may hold a password.
      return kind.fail(
          subject + " is no address." + note, removal + ". Or write it as http://HOST:PORT.");
    }
    String host = address.group(2);
    String named = subject + ", " + host + ":" + port + ",";
    if (!network && !Proxies.isLoopback(host)) {
      return kind.unchecked(named + " is beyond loopback.", "Run `sanity doctor --network`.");
    }
    return dialer
        .knock(host, port)
        .map(fault ->
            kind.fail(
                named + " is dead (" + fault.describe() + ")." + note,
                removal + ". Or start the proxy."))
        .orElseGet(() -> kind.ok(named + " takes connections."));
  }
}
