package dev.sanityeval.agent;

import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Proxies;
import dev.sanityeval.config.Secrets;
import dev.sanityeval.engine.Image;
import dev.sanityeval.gateway.Door;
import dev.sanityeval.gateway.Terms;
import dev.sanityeval.process.Futures;
import dev.sanityeval.sandbox.Isolation;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.trace.Records;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A third-party program, run inside a sandbox whose only door is the gateway. */
final class ProgramAgent implements Agent {
  private final Launch launch;
  private final Contestant.Venue venue;
  private final List<Mount> mounts;
  private final Isolation.Network network;
  private final Map<String, FutureTask<Placement>> placements = new ConcurrentHashMap<>();
  private final Map<String, String> versions = new ConcurrentHashMap<>();

  private ProgramAgent(Launch launch, Contestant.Venue venue) {
    this.launch = launch;
    this.venue = venue;
    mounts = mounts(launch, venue);
    boolean unconfined =
        venue
            .backend()
            .isolation(venue.limits(), Isolation.Network.GATEWAY)
            .network()
            .equals("host");
    network =
        unconfined || launch.allowances().unrestrictedNetwork()
            ? Isolation.Network.HOST
            : Isolation.Network.GATEWAY;
  }

  static Agent start(Launch launch, Contestant.Venue venue) throws IOException {
    ProgramAgent agent = new ProgramAgent(launch, venue);
    if (agent.network == Isolation.Network.GATEWAY) {
      venue.backend().prepareDoors();
    }
    if (venue.backend().containers().isEmpty()) {
      var _ = agent.placement(null);
    }
    return agent;
  }

  /** In a shared folder, the trial's settings would overwrite the user's own. */
  private static List<Mount> mounts(Launch launch, Contestant.Venue venue) {
    List<Mount> mounts = new ArrayList<>();
    for (Mount mount : venue.mounts()) {
      Optional<Path> clash =
          launch.ownPaths().stream()
              .filter(path -> mount instanceof Mount.Bind && path.startsWith(mount.target()))
              .findFirst();
      if (clash.isEmpty()) {
        mounts.add(mount);
      } else {
        venue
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
  private Placement placement(@Nullable Image image) throws IOException {
    String key = image == null ? "" : image.id();
    FutureTask<Placement> once =
        placements.computeIfAbsent(
            key, _ -> new FutureTask<>(() -> Placement.find(launch, image, mounts, venue)));
    once.run();
    Placement placement = Futures.await(once);
    placement.version().ifPresent(version -> versions.put(key, version));
    return placement;
  }

  @Override
  public Work work(Assignment assignment, Records records) throws IOException {
    Install install = placement(assignment.kit().image()).install();
    launch.skills().writeTo(assignment.workspace());
    SandboxSpec spec =
        SandboxSpec.sealed(assignment.workspace(), mounts, venue.limits())
            .with(install.mounts())
            .with(assignment.kit().mounts());
    Terms terms =
        new Terms(
            launch.access().upstream(),
            launch.values().get(Placeholders.MODEL),
            launch.hosts(),
            launch.allowances().allowWebTools(),
            assignment.caps(),
            assignment.timeout(),
            Optional.empty());
    Door door = venue.gateway().get().open(assignment.adapt(terms), assignment.budget(), records);
    Sitting sitting;
    try (door;
        OutputStream log = records.log(Records.AGENT_LOG);
        Scratch.Folder copies =
            launch.login().isPresent() ? venue.host().scratch().folder("login") : null) {
      Optional<Login.Copy> login =
          copies == null
              ? Optional.empty()
              : Optional.of(
                  launch.login().orElseThrow().new Copy(copies.path(), launch.redactor()));
      spec = spec.withDoor(door.socket()).with(login.map(Login.Copy::mounts).orElse(List.of()));
      try (Sandbox sandbox =
          venue.backend().open(network == Isolation.Network.HOST ? spec.withNetwork() : spec)) {
        sitting = new Sitting(launch, install, assignment, sandbox, door, login, log);
        sitting.run(assignment.kit().isOnline() ? Map.of() : proxyVariables(sandbox));
      } finally {
        login.ifPresent(copy -> copy.sync(true));
      }
    }
    return sitting.work();
  }

  private Map<String, String> proxyVariables(Sandbox sandbox) {
    Map<String, String> variables = new TreeMap<>();
    String direct = "localhost,127.0.0.1,::1";
    if (network == Isolation.Network.HOST) {
      Environment environment = venue.host().environment();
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
          .forEach(name -> variables.put(name, sandbox.doorUrl()));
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
  public Optional<String> version(@Nullable Kit kit) {
    return Optional.ofNullable(versions.get(kit == null ? "" : kit.imageKey()));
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
