package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.agent.UpstreamResolver;
import dev.sanityeval.gateway.server.Upstream;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.config.HostPattern;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.config.ProviderSettings;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.config.Settings;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Whether the providers have keys, and whether the gateway could reach them. */
record ProviderChecks(Settings settings, ProcessEnvironment environment, ConnectionProbe dialer) {
  private static final DoctorCheck.Kind KEYS =
      new DoctorCheck.Kind("harness.keys", FailureLayer.PERMISSION);
  private static final DoctorCheck.Kind REACH =
      new DoctorCheck.Kind("network.provider", FailureLayer.NETWORK);

  List<DoctorCheck> all(boolean network) throws IOException {
    List<DoctorCheck> keys = new ArrayList<>();
    List<Upstream.Provider> ready = new ArrayList<>();
    Set<String> unset = new TreeSet<>();
    for (ProviderSettings provider : settings.providers().values()) {
      List<String> missing =
          Optional.ofNullable(provider.apiKey()).stream()
              .flatMap(key -> key.variables().stream())
              .filter(name -> environment.get(name).isEmpty())
              .toList();
      if (missing.isEmpty()) {
        Problems problems = new Problems();
        problems.attempt(() -> UpstreamResolver.of(provider, environment)).ifPresent(ready::add);
        problems
            .all()
            .forEach(problem ->
                keys.add(
                    KEYS.fail(
                        "Provider %s cannot be used: %s".formatted(provider.name(), problem),
                        "Correct that. `sanity config` shows where each setting comes from.")));
      } else if (Stream.of(Protocol.values())
          .map(Wording::nameOf)
          .anyMatch(provider.name()::equals)) {
        unset.addAll(missing);
      } else {
        keys.add(
            KEYS.warn(
                "Provider %s has no key.".formatted(provider.name()),
                "Export " + String.join(", ", missing) + "."));
      }
    }
    List<String> names = ready.stream().map(provider -> provider.settings().name()).toList();
    List<DoctorCheck> checks =
        new ArrayList<>(
            keys.isEmpty() && ready.isEmpty()
                ? List.of(
                    KEYS.warn(
                        "No provider has a key, so only --mock and --use-login give an agent a model.",
                        "Export one of " + String.join(", ", unset) + "."))
                : KEYS.orOk(
                    keys,
                    "A key is set, or none is needed, for "
                        + String.join(", ", names)
                        + ". No key is tried."));
    if (ready.isEmpty() && network) {
      checks.add(REACH.unchecked("no provider is ready for use.", "See harness.keys."));
    } else if (!ready.isEmpty() && !network) {
      checks.add(
          REACH.unchecked(
              "whether " + String.join(", ", names) + " can be reached.",
              "Run `sanity doctor --network`."));
    } else {
      for (Upstream.Provider provider : ready) {
        checks.add(reach(provider.settings().name(), provider.baseUrl()));
      }
    }
    return checks;
  }

  /** The way that the gateway takes decides. The other one shows what to change. */
  private DoctorCheck reach(String name, URI url) throws IOException {
    HostPattern server = HostPattern.of(url);
    Optional<Proxies.Proxy> proxy =
        new Proxies(environment)
            .toward(url.getScheme().equals("https"), url.getHost(), server.port());
    Optional<ConnectionProbe.UnreachableException> direct = dialer.reach(url, Optional.empty());
    Optional<ConnectionProbe.UnreachableException> taken =
        proxy.isPresent() ? dialer.reach(url, proxy) : direct;
    String detail =
        "Provider %s at %s. Direct: %s.".formatted(name, server, outcome(direct))
            + proxy
                .map(by ->
                    " By the proxy %s, which is the way taken: %s.".formatted(by, outcome(taken)))
                .orElse("");
    if (taken.isEmpty()) {
      return REACH.ok(detail);
    }
    if (direct.isEmpty()) {
      return REACH.fail(
          detail,
          "Go direct: `export no_proxy=\"%s,${no_proxy:-$NO_PROXY}\"`. Or mend the proxy."
              .formatted(server.host()));
    }
    String address = proxy.isPresent() ? "the proxy's address" : "providers." + name + ".base_url";
    String otherwise = proxy.isPresent() ? "" : " If this network needs a proxy, set https_proxy.";
    return REACH.fail(
        detail,
        switch (taken.get().step) {
          case DNS ->
              "Check the name in " + address + ", and this machine's resolver or VPN." + otherwise;
          case CONNECTION ->
              "Check the port in "
                  + address
                  + ", that the server runs, and the firewall."
                  + otherwise;
          case PROXY ->
              "Check that the proxy allows this host, and its login: http://USER:PASSWORD@HOST:PORT.";
          case TLS ->
              "For a private authority or an inspecting proxy, run `export SSL_CERT_FILE=AUTHORITY.pem`. Otherwise check the clock, and the scheme and name in providers."
                  + name
                  + ".base_url.";
        });
  }

  private static String outcome(Optional<ConnectionProbe.UnreachableException> fault) {
    return fault.map(ConnectionProbe.UnreachableException::describe).orElse("reached");
  }
}
