package dev.sanityeval.environment.engine;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Proxies;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A container engine that has answered. */
public record ContainerEngine(SandboxKind kind, EngineClient client, EngineInfo info) {

  /**
   * Reaches the engine that the user's own client would: by its variables, else its context.
   *
   * @throws EnvironmentException with the cause and the fix
   */
  public static ContainerEngine connect(
      SandboxKind kind, ProcessEnvironment environment, Processes processes, Notices notices)
      throws IOException {
    String name = Wording.nameOf(kind);
    Optional<Path> program = environment.findProgram(name);
    if (program.isEmpty()) {
      throw failure("There is no program %s on PATH. Install %s.".formatted(name, title(kind)));
    }
    EngineClient client = new EngineClient(program.get(), environment, processes, notices);
    EngineInfo info = info(kind, client);
    if (!info.os().equals("linux")) {
      throw failure(
          "%s runs %s containers. Switch it to Linux containers."
              .formatted(title(kind), info.os()));
    }
    return new ContainerEngine(kind, client, info);
  }

  /** Whether the user's client may go beyond this machine for its engine. It contacts none. */
  public static boolean isRemote(
      SandboxKind kind, ProcessEnvironment environment, Processes processes, Notices notices)
      throws IOException {
    if (kind == SandboxKind.PODMAN && environment.get("CONTAINER_CONNECTION").isPresent()) {
      return true;
    }
    Optional<Path> program = environment.findProgram(Wording.nameOf(kind));
    if (program.isEmpty()) {
      return false;
    }
    String address =
        environment.get(kind == SandboxKind.DOCKER ? "DOCKER_HOST" : "CONTAINER_HOST").orElse(null);
    if (address == null && kind == SandboxKind.DOCKER) {
      address = contextAddress(new EngineClient(program.get(), environment, processes, notices));
    }
    address = address == null ? "" : address.strip();
    String host =
        address.replaceFirst("^\\w+://([^/@]*@)?", "").replaceFirst("(:\\d+)?(/.*)?$", "");
    return !address.isEmpty() && !address.startsWith("unix:") && !Proxies.isLoopback(host);
  }

  private static String contextAddress(EngineClient docker) throws IOException {
    return docker.run("context", "inspect", "--format", "{{.Endpoints.docker.Host}}").out().strip();
  }

  private static EngineInfo info(SandboxKind kind, EngineClient client) throws IOException {
    EngineClient.Result answer = client.run("info", "--format", "{{json .}}");
    Optional<JsonNode> info = Json.parseObject(answer.out());
    Optional<EngineInfo> parsed = info.flatMap(EngineInfo::parse);
    if (parsed.isPresent()) {
      return parsed.get();
    }
    // Docker's client puts the cause in one place or the other, by its version.
    String printed =
        info.map(json -> EngineClient.errorText(json.at("/ServerErrors/0").asString("")))
            .filter(text -> !text.isEmpty())
            .orElse(answer.errorText());
    throw failure("%s does not answer: %s\n%s".formatted(title(kind), printed, fix(kind, printed)));
  }

  private static EnvironmentException failure(String message) {
    return new EnvironmentException(FailureKind.ENGINE_FAILED, message);
  }

  private static String fix(SandboxKind kind, String printed) {
    boolean denied = printed.toLowerCase(Locale.ROOT).contains("permission denied");
    if (kind == SandboxKind.DOCKER) {
      return denied
          ? "You may not use its socket. Join the docker group (`sudo usermod -aG docker $USER`, then log in again), or use rootless Docker or Podman."
          : "Start it (Docker Desktop, or `sudo systemctl start docker`), or point DOCKER_HOST or `docker context use` at an engine that runs.";
    }
    return denied
        ? "You may not use its socket. Unset CONTAINER_HOST, or point it at a socket of your own."
        : "Start it (`podman machine start`, or the service that CONTAINER_HOST names), and check that `podman info` works.";
  }

  /**
   * @throws EnvironmentException with the cause and the fix, if it no longer answers
   */
  public void checkAlive() throws IOException {
    var _ = info(kind, client);
  }

  /** The files through which the engine may be reached, which no container may see. */
  public List<Path> sockets(ProcessEnvironment environment) throws IOException {
    List<String> addresses = new ArrayList<>();
    environment.get("DOCKER_HOST").ifPresent(addresses::add);
    environment.get("CONTAINER_HOST").ifPresent(addresses::add);
    if (addresses.isEmpty()) {
      addresses.add(
          info.podman()
              ? client.run("info", "--format", "{{.Host.RemoteSocket.Path}}").out().strip()
              : contextAddress(client));
    }
    return addresses.stream()
        .map(address -> address.replaceFirst("^unix://", ""))
        .filter(address -> address.startsWith("/"))
        .map(Path::of)
        .toList();
  }

  /** The program's name, as in a command. */
  public String name() {
    return Wording.nameOf(kind);
  }

  /** As in a sentence. */
  public String title() {
    return title(kind);
  }

  private static String title(SandboxKind kind) {
    return kind == SandboxKind.DOCKER ? "Docker" : "Podman";
  }
}
