package dev.sanityeval.support.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an agent gets besides the task and the model. Each is opt-in, and is recorded. */
public record AgentCapabilities(
    boolean useLogin,
    boolean useMcpTools,
    boolean disableMcp,
    boolean useSkills,
    boolean allowWebTools,
    boolean unrestrictedNetwork) {
  public static final AgentCapabilities NONE =
      new AgentCapabilities(false, false, false, false, false, false);

  static AgentCapabilities read(TomlSection agent) {
    boolean login = agent.flag("use_login").orElse(false);
    boolean webTools = agent.flag("allow_web_tools").orElse(false);
    String network = agent.choice("network", List.of("gateway", "unrestricted")).orElse("");
    return new AgentCapabilities(
        login, false, false, false, webTools, network.equals("unrestricted"));
  }

  /** Reads the keys of a batch file. A run's own value overrides the default. */
  public static AgentCapabilities readBatch(TomlSection run, TomlSection defaults) {
    Predicate<String> on =
        key -> {
          Optional<Boolean> general = defaults.flag(key);
          return run.flag(key).or(() -> general).orElse(false);
        };
    return new AgentCapabilities(
        on.test("use_login"),
        on.test("use_mcp_tools"),
        on.test("disable_mcp"),
        on.test("use_skills"),
        on.test("allow_web_tools"),
        on.test("unrestricted_network"));
  }

  public AgentCapabilities and(AgentCapabilities other) {
    return new AgentCapabilities(
        useLogin || other.useLogin,
        useMcpTools || other.useMcpTools,
        disableMcp || other.disableMcp,
        useSkills || other.useSkills,
        allowWebTools || other.allowWebTools,
        unrestrictedNetwork || other.unrestrictedNetwork);
  }

  public AgentCapabilities withoutLogin() {
    return new AgentCapabilities(
        false, useMcpTools, disableMcp, useSkills, allowWebTools, unrestrictedNetwork);
  }

  /** The command-line flags that turn these capabilities on. */
  public List<String> flags() {
    return Stream.of(
            useLogin ? "--use-login" : "",
            useMcpTools ? "--use-mcp-tools" : "",
            disableMcp ? "--disable-mcp" : "",
            useSkills ? "--use-skills" : "",
            allowWebTools ? "--allow-web-tools" : "",
            unrestrictedNetwork ? "--unrestricted-network" : "")
        .filter(flag -> !flag.isEmpty())
        .toList();
  }
}
