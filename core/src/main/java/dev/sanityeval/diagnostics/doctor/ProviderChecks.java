package dev.sanityeval.diagnostics.doctor;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.agent.UpstreamResolver;
import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
import dev.sanityeval.diagnostics.doctor.ConnectionProbe.UnreachableException;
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

/** Checks that the providers have keys, and that the gateway could reach them. */
record ProviderChecks(
    Settings settings, ProcessEnvironment environment, ConnectionProbe probe, boolean network) {
  void run(CheckResults results) throws IOException {
    Check keys = results.check("harness.keys", FailureLayer.PERMISSION);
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
        problems
            .attempt(() -> UpstreamResolver.of(provider, environment, UpstreamResolver.OR_MOCK))
            .ifPresent(ready::add);
        for (String problem : problems.all()) {
          keys.fail(
              "Provider %s cannot be used: %s".formatted(provider.name(), problem),
              "Correct that. `sanity config` shows where each setting comes from.");
        }
      } else if (Stream.of(Protocol.values())
          .map(Wording::nameOf)
          .anyMatch(provider.name()::equals)) {
        unset.addAll(missing);
      } else {
        keys.warn(
            "Provider %s has no key.".formatted(provider.name()),
            "Export " + String.join(", ", missing) + ".");
      }
    }
    String names = ready.stream().map(each -> each.settings().name()).collect(joining(", "));
    if (ready.isEmpty() && !keys.hasReported()) {
      keys.warn(
          "No provider has a key, so only --mock and --use-login give an agent a model.",
          "Export one of " + String.join(", ", unset) + ".");
    }
    keys.otherwiseOk("A key is set, or none is needed, for " + names + ". No key is tried.");
    Check connection = results.check("network.provider", FailureLayer.NETWORK);
    if (ready.isEmpty() && network) {
      connection.unchecked("no provider is ready for use.", "See harness.keys.");
    } else if (!ready.isEmpty() && !network) {
      connection.unchecked(
          "whether " + names + " can be reached.", "Run `sanity doctor --network`.");
    } else {
      for (Upstream.Provider provider : ready) {
        checkConnection(provider.settings().name(), provider.baseUrl(), connection);
      }
    }
  }

  /** The gateway's route decides the result. Trying a direct connection too shows what to fix. */
  private void checkConnection(String name, URI url, Check check) throws IOException {
    HostPattern server = HostPattern.of(url);
    Optional<Proxies.Proxy> proxy =
        new Proxies(environment)
            .proxyFor(url.getScheme().equals("https"), url.getHost(), server.port());
    Optional<UnreachableException> direct = probe.reach(url, Optional.empty());
    Optional<UnreachableException> actual = proxy.isPresent() ? probe.reach(url, proxy) : direct;
    String detail = "Provider %s at %s. Direct: %s.".formatted(name, server, outcome(direct));
    if (proxy.isPresent()) {
      detail +=
          " Through the proxy %s, which the gateway uses: %s."
              .formatted(proxy.get(), outcome(actual));
    }
    if (actual.isEmpty()) {
      check.ok(detail);
    } else if (direct.isEmpty()) {
      check.fail(
          detail,
          "Go direct: `export no_proxy=\"%s,${no_proxy:-$NO_PROXY}\"`. Or fix the proxy."
              .formatted(server.host()));
    } else {
      check.fail(
          detail, fix(actual.get().step, "providers." + name + ".base_url", proxy.isPresent()));
    }
  }

  private static String fix(ConnectionProbe.Step step, String urlKey, boolean proxied) {
    String address = proxied ? "the proxy's address" : urlKey;
    String otherwise = proxied ? "" : " If this network needs a proxy, set https_proxy.";
    return switch (step) {
      case DNS ->
          "Check the name in " + address + ", and this machine's resolver or VPN." + otherwise;
      case CONNECTION ->
          "Check the port in " + address + ", that the server runs, and the firewall." + otherwise;
      case PROXY ->
          "Check that the proxy allows this host, and its login: http://USER:PASSWORD@HOST:PORT.";
      case TLS ->
          "For a private certificate authority or an inspecting proxy, run `export SSL_CERT_FILE=AUTHORITY.pem`. Otherwise check the clock, and the scheme and name in %s."
              .formatted(urlKey);
    };
  }

  private static String outcome(Optional<UnreachableException> failure) {
    return failure.map(UnreachableException::describe).orElse("reached");
  }
}
