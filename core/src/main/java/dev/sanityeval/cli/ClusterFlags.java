package dev.sanityeval.cli;

import dev.sanityeval.domain.run.ClusterAddress;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how a coordinator or a worker reaches a cluster. */
final class ClusterFlags {
  @Option(
      names = "--temporal",
      paramLabel = "HOST:PORT",
      description = "The Temporal server of a cluster of workers.")
  @Nullable String address;

  @Option(
      names = "--store",
      paramLabel = "DIR|s3://BUCKET",
      description = "Where the cluster's machines exchange tasks and results.")
  @Nullable String store;

  @Option(
      names = "--queue",
      paramLabel = "NAME",
      description = "A pool of workers. Default: sanity.")
  @Nullable String queue;

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "Temporal namespace. Default: default.")
  @Nullable String namespace;

  @Option(names = "--tls", description = "Reach the Temporal server with TLS.")
  boolean tls;

  /**
   * Takes each value from its flag, else from the resumed run, else from its variable.
   *
   * @param id for a run that has none yet
   * @param earlier the address of the run that is resumed, if any
   * @return empty for no cluster
   */
  Optional<ClusterAddress> resolve(
      String id,
      @Nullable ClusterAddress earlier,
      ProcessEnvironment environment,
      Problems problems) {
    Optional<ClusterAddress> saved = Optional.ofNullable(earlier);
    String server = first(address, saved.map(ClusterAddress::address)).orElse(null);
    if (server == null) {
      if (store != null || queue != null || namespace != null || tls) {
        problems.add("--store, --queue, --namespace and --tls need --temporal HOST:PORT.");
      }
      return Optional.empty();
    }
    if (!server.matches("(\\w[\\w.-]*|\\[[\\p{XDigit}:.]+]):[1-9]\\d{0,4}")
        || Integer.parseInt(server.substring(server.lastIndexOf(':') + 1)) > 65535) {
      problems.add("--temporal", "must be HOST:PORT, such as localhost:7233, with no scheme.");
    }
    String pool = first(queue, saved.map(ClusterAddress::queue)).orElse("sanity");
    String space =
        first(namespace, saved.map(ClusterAddress::namespace))
            .or(() -> environment.get("TEMPORAL_NAMESPACE"))
            .orElse("default");
    if (!Stream.of(pool, space).allMatch(name -> name.matches("\\w[\\w.-]{0,99}"))) {
      problems.add("--queue and --namespace take a name of up to 100 letters, digits and . _ -");
    }
    String place =
        first(store, saved.map(ClusterAddress::store))
            .or(() -> environment.get("SANITY_STORE"))
            .orElse(null);
    if (place != null && !place.isBlank() && !place.contains("://")) {
      place = environment.path(place).toString();
    }
    boolean secure =
        tls || (address == null && saved.orElseThrow().tls()) || impliesTls(environment);
    String run = saved.map(ClusterAddress::id).orElse(id);
    return Optional.of(new ClusterAddress(run, server, space, pool, secure, place));
  }

  /** As for Temporal's own tools, a key or a certificate means TLS unless that is switched off. */
  private static boolean impliesTls(ProcessEnvironment environment) {
    Optional<String> chosen = environment.get("TEMPORAL_TLS");
    if (chosen.isPresent()) {
      return !chosen.get().strip().matches("(?i)false|0");
    }
    var credentials = environment.matching(name -> name.matches("TEMPORAL_(API_KEY|TLS_.+)"));
    return credentials.values().stream().anyMatch(value -> !value.isEmpty());
  }

  private static Optional<String> first(@Nullable String flag, Optional<String> saved) {
    return Optional.ofNullable(flag).map(String::strip).or(() -> saved);
  }
}
