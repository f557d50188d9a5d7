package dev.sanityeval.environment.engine;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * The output of {@code docker info} or {@code podman info}.
 *
 * @param podman by its answer, since a program named docker may be Podman's wrapper
 * @param arch as {@code uname -m} gives it
 * @param controllers which of {@code memory}, {@code pids} and {@code cpu} it can limit
 */
public record EngineInfo(
    boolean podman,
    String version,
    String os,
    String arch,
    int cpus,
    long memoryBytes,
    boolean rootless,
    Set<String> controllers) {

  /** Empty for the answer of a client that reached no server. */
  static Optional<EngineInfo> parse(JsonNode info) {
    if (info.has("host")) {
      JsonNode host = info.path("host");
      return Optional.of(
          new EngineInfo(
              true,
              info.at("/version/Version").asString(""),
              host.path("os").asString(""),
              arch(host.path("arch").asString("")),
              host.path("cpus").asInt(1),
              host.path("memTotal").asLong(0),
              host.at("/security/rootless").asBoolean(false),
              host.path("cgroupControllers")
                  .valueStream()
                  .map(JsonNode::asString)
                  .collect(Collectors.toSet())));
    }
    Set<String> controllers = new HashSet<>();
    Map.of("MemoryLimit", "memory", "PidsLimit", "pids", "CpuCfsQuota", "cpu")
        .forEach((field, controller) -> {
          if (info.path(field).asBoolean(false)) {
            controllers.add(controller);
          }
        });
    return Optional.of(
            new EngineInfo(
                false,
                info.path("ServerVersion").asString(""),
                info.path("OSType").asString(""),
                arch(info.path("Architecture").asString("")),
                info.path("NCPU").asInt(1),
                info.path("MemTotal").asLong(0),
                info.path("SecurityOptions").toString().contains("name=rootless"),
                controllers))
        .filter(parsed -> !parsed.version().isEmpty());
  }

  /** Engines and images use Go's names in some places. */
  static String arch(String name) {
    return Map.of("amd64", "x86_64", "arm64", "aarch64").getOrDefault(name, name);
  }

  /** By conda-forge's name. */
  public String platform() {
    return arch.equals("x86_64") ? "linux-64" : "linux-" + arch;
  }
}
