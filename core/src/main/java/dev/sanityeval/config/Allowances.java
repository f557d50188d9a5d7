package dev.sanityeval.config;

import dev.sanityeval.storage.Added;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an agent gets beyond the task and the model. Each is an opt-in, and is recorded. */
public record Allowances(
    @Added boolean useLogin,
    @Added boolean useMcpTools,
    @Added boolean disableMcp,
    @Added boolean useSkills,
    @Added boolean allowWebTools,
    @Added boolean unrestrictedNetwork) {
  public static final Allowances NONE = new Allowances(false, false, false, false, false, false);

  static Allowances read(Section agent) {
    return new Allowances(
        agent.flag("use_login").orElse(false),
        false,
        false,
        false,
        agent.flag("allow_web_tools").orElse(false),
        agent
            .choice("network", List.of("gateway", "unrestricted"))
            .orElse("")
            .equals("unrestricted"));
  }

  /** A batch file's keys, of which a run's own win. */
  public static Allowances readBatch(Section run, Section defaults) {
    Predicate<String> on =
        key -> {
          Optional<Boolean> general = defaults.flag(key);
          return run.flag(key).or(() -> general).orElse(false);
        };
    return new Allowances(
        on.test("use_login"),
        on.test("use_mcp_tools"),
        on.test("disable_mcp"),
        on.test("use_skills"),
        on.test("allow_web_tools"),
        on.test("unrestricted_network"));
  }

  public Allowances and(Allowances other) {
    return new Allowances(
        useLogin || other.useLogin,
        useMcpTools || other.useMcpTools,
        disableMcp || other.disableMcp,
        useSkills || other.useSkills,
        allowWebTools || other.allowWebTools,
        unrestrictedNetwork || other.unrestrictedNetwork);
  }

  public Allowances withoutLogin() {
    return new Allowances(
        false, useMcpTools, disableMcp, useSkills, allowWebTools, unrestrictedNetwork);
  }

  /** The flags that ask for these. */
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
