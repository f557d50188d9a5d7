package dev.sanityeval.agent.cli;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.AgentSession;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.StagedTask;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.gateway.server.EndpointConfig;
import dev.sanityeval.gateway.server.TrialEndpoint;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.OnceCache;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A third-party program, run inside a sandbox whose only way out is the gateway. */
final class CliAgent implements Agent {
  private final LaunchSpec launch;
  private final ResolvedAgent.AgentRuntime runtime;
  private final List<Mount> mounts;
  private final Isolation.Network network;
  private final OnceCache<ResolvedInstall> installs = new OnceCache<>();
  private final Map<String, String> versions = new ConcurrentHashMap<>();

  private CliAgent(LaunchSpec launch, ResolvedAgent.AgentRuntime runtime) {
    this.launch = launch;
    this.runtime = runtime;
    mounts = mounts(launch, runtime);
    boolean unconfined =
        runtime.backend().isolation(runtime.limits(), Isolation.Network.GATEWAY).network()
            == Isolation.Network.HOST;
    network =
        unconfined || launch.capabilities().unrestrictedNetwork()
            ? Isolation.Network.HOST
            : Isolation.Network.GATEWAY;
  }

  static Agent start(LaunchSpec launch, ResolvedAgent.AgentRuntime runtime) throws IOException {
    CliAgent agent = new CliAgent(launch, runtime);
    if (agent.network == Isolation.Network.GATEWAY) {
      runtime.backend().prepareGatewayAccess();
    }
    if (!runtime.backend().usesImages()) {
      var _ = agent.resolvedInstall(null);
    }
    return agent;
  }

  /** In a shared folder, the trial's settings would overwrite the user's own. */
  private static List<Mount> mounts(LaunchSpec launch, ResolvedAgent.AgentRuntime runtime) {
    List<Mount> mounts = new ArrayList<>();
    for (Mount mount : runtime.mounts()) {
      Optional<Path> clash =
          launch.ownPaths().stream()
              .filter(path -> mount instanceof Mount.Bind && path.startsWith(mount.target()))
              .findFirst();
      if (clash.isEmpty()) {
        mounts.add(mount);
      } else {
        runtime
            .host()
            .notices()
            .warn(
                "%s is not shared with agent %s, which needs a %s of its own. Share what you need in it by name"
                    .formatted(mount.target(), launch.settings().name(), clash.get())
                    .replace(Sandbox.HOME, "~"));
      }
    }

    return mounts;
  }

  /** Found once for each image. */
  private ResolvedInstall resolvedInstall(@Nullable ContainerImage image) throws IOException {
    String key = image == null ? "" : image.id();
    ResolvedInstall resolvedInstall =
        installs.get(key, () -> ResolvedInstall.find(launch, image, mounts, runtime));
    resolvedInstall.version().ifPresent(version -> versions.put(key, version));
    return resolvedInstall;
  }

  @Override
  public AgentResult run(AgentRequest request, TrialLogs logs, AgentSession.Driver driver)
      throws IOException {
    CliInstall install = resolvedInstall(request.environment().image()).install();
    launch.skills().writeTo(request.workspace());
    SandboxSpec spec =
        SandboxSpec.sealed(request.workspace(), mounts, runtime.limits())
            .with(install.mounts())
            .with(request.environment().mounts());
    EndpointConfig endpointConfig =
        new EndpointConfig(
            launch.access().upstream(),
            launch.values().get(Placeholders.MODEL),
            launch.hosts(),
            launch.capabilities().allowWebTools(),
            request.caps(),
            request.timeout(),
            Optional.empty());
    TrialEndpoint endpoint =
        runtime.gateway().get().open(request.adapt(endpointConfig), request.budget(), logs);
    CliAgentSession session;
    AgentSession.Attempts attempts;
    try (endpoint;
        OutputStream log = logs.log(TrialLogs.AGENT_LOG);
        TempFolders.Folder copies =
            launch.login().isPresent() ? runtime.host().scratch().folder("login") : null) {
      Optional<SubscriptionLogin.Copy> login =
          copies == null
              ? Optional.empty()
              : Optional.of(
                  launch.login().orElseThrow().new Copy(copies.path(), launch.redactor()));
      spec =
          spec.withGateway(endpoint.socket())
              .with(login.map(SubscriptionLogin.Copy::mounts).orElse(List.of()));
      try (Sandbox sandbox =
          runtime.backend().open(network == Isolation.Network.HOST ? spec.withNetwork() : spec)) {
        session = new CliAgentSession(launch, install, request, sandbox, endpoint, login, log);
        attempts =
            session.run(
                driver, request.environment().isOnline() ? Map.of() : proxyVariables(sandbox));
      } finally {
        login.ifPresent(copy -> copy.sync(true));
      }
    }
    return session.result(attempts);
  }

  @Override
  public String prompt(StagedTask task) {
    return CliPrompt.of(task, launch);
  }

  private Map<String, String> proxyVariables(Sandbox sandbox) {
    Map<String, String> variables = new TreeMap<>();
    String direct = "localhost,127.0.0.1,::1";
    if (network == Isolation.Network.HOST) {
      ProcessEnvironment environment = runtime.host().environment();
      environment
          .matching(name -> name.matches("(?i)(https?|all)_proxy"))
          .forEach((name, value) -> variables.put(name, Secrets.withoutLogins(value)));
      direct +=
          environment
              .get("no_proxy")
              .or(() -> environment.get("NO_PROXY"))
              .map(more -> "," + more)
              .orElse("");
    } else {
      Stream.of("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
          .forEach(name -> variables.put(name, sandbox.gatewayUrl()));
      if (launch.hosts().stream().anyMatch(pattern -> Proxies.isLoopback(pattern.host()))) {
        // Such a name then means the user's machine, which only the proxy can reach.
        direct = "";
      }
      if (launch.access().upstream().isEmpty() || !launch.hosts().isEmpty()) {
        // Node's fetch takes no proxy otherwise.
        variables.put("NODE_USE_ENV_PROXY", "1");
      }
    }
    variables.put("no_proxy", direct);
    variables.put("NO_PROXY", direct);
    return variables;
  }

  @Override
  public Optional<String> version(String imageKey) {
    return Optional.ofNullable(versions.get(imageKey));
  }

  @Override
  public Isolation.Network network() {
    return network;
  }

  @Override
  public boolean hasCredentialsInside() {
    return launch.credentialsInside();
  }
}
