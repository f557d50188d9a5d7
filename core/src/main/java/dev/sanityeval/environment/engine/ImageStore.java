package dev.sanityeval.environment.engine;

import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;

/** Finds, pulls and imports an engine's images. */
public record ImageStore(ContainerEngine engine, Notices notices) {

  /** Writes a root file system as a tar archive. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /**
   * @throws EnvironmentException if the engine has it, but not for its own kind of machine
   */
  public Optional<ContainerImage> find(String name) throws IOException {
    EngineClient.Result answer = engine.client().run("image", "inspect", name);
    if (!answer.succeeded()) {
      engine.checkAlive();
      return Optional.empty();
    }
    ContainerImage image =
        ContainerImage.parse(name, Json.parse(answer.out()).orElse(Json.object()).path(0));
    if (!image.os().equals("linux") || !image.arch().equals(engine.info().arch())) {
      throw new EnvironmentException(
          FailureKind.WRONG_ARCHITECTURE,
          "Image %s is for %s/%s, but %s runs linux/%s. Under emulation tests would be slow and their timeouts unfair. Pull or build it for this architecture."
              .formatted(name, image.os(), image.arch(), engine.title(), engine.info().arch()));
    }
    return Optional.of(image);
  }

  /**
   * @param source where the user named it
   * @throws EnvironmentException if it is missing and may not or cannot be pulled
   */
  public ContainerImage require(String name, String source, boolean mayPull) throws IOException {
    Optional<ContainerImage> image = find(name);
    if (image.isEmpty() && mayPull) {
      pull(name, source);
      image = find(name);
    }
    return image.orElseThrow(() ->
        new EnvironmentException(
            FailureKind.IMAGE_MISSING,
            "%s has no image %s (%s). Run `%s pull %s`, or set auto_pull = true under [docker]."
                .formatted(engine.title(), name, source, engine.name(), name)));
  }

  private void pull(String name, String source) throws IOException {
    notices.info("Pulling " + name);
    AtomicReference<String> last = new AtomicReference<>("");
    int code =
        engine.client().stream(
            List.of("pull", name),
            line -> {
              last.set(line);
              notices.info("  " + EngineClient.errorText(line));
            });
    if (code != 0) {
      throw new EnvironmentException(
          FailureKind.IMAGE_MISSING,
          "%s could not pull %s (%s): %s\nCheck the name, the network and `%s login`."
              .formatted(
                  engine.title(), name, source, EngineClient.errorText(last.get()), engine.name()));
    }
  }

  /**
   * Makes an image of one layer. It takes no builder, no base image and no registry.
   *
   * @param settings Dockerfile lines, such as {@code ENV A=b}
   */
  public ContainerImage create(String name, List<String> settings, Content content)
      throws IOException {
    List<String> args = new ArrayList<>(List.of("import"));
    settings.forEach(setting -> args.addAll(List.of("--change", setting)));
    args.addAll(List.of("-", name));
    Process process = engine.client().start(args);
    Future<String> err = Pipes.text(process.getErrorStream());
    var _ = Pipes.text(process.getInputStream());
    try {
      // The engine keeps the image once its input ends, so close that only after a whole archive.
      OutputStream out = new BufferedOutputStream(process.getOutputStream(), 1 << 20);
      try {
        content.writeTo(out);
        out.close();
      } catch (IOException e) {
        if (!process.waitFor(Duration.ofSeconds(2))) {
          throw e;
        }
      }
      process.waitFor();
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
    }
    Optional<ContainerImage> image = process.exitValue() == 0 ? find(name) : Optional.empty();
    if (image.isEmpty()) {
      engine.checkAlive();
      throw new EnvironmentException(
          FailureKind.ENGINE_FAILED,
          "%s could not import %s: %s\nCheck its free disk space, and try again."
              .formatted(engine.title(), name, EngineClient.errorText(Futures.await(err))));
    }
    return image.get();
  }

  /**
   * Builds the Dockerfile in a folder.
   *
   * @param online whether its commands have the engine's network
   * @param log takes the last of what the build printed
   * @return empty if the build fails
   */
  public Optional<ContainerImage> build(
      String name, Path context, boolean online, StringBuilder log) throws IOException {
    List<String> args =
        new ArrayList<>(
            List.of("build", "--force-rm", "--label=dev.sanityeval.image=1", "--tag=" + name));
    // Podman would prefer a Containerfile, which nobody has read.
    args.add("--file=" + context.resolve("Dockerfile"));
    if (!online) {
      args.add("--network=none");
    }
    if (engine.info().podman()) {
      args.add("--http-proxy=false");
    }
    EngineClient.PROXIES.forEach(proxy ->
        args.add("--build-arg=" + proxy + "=" + (online ? engine.client().proxy(proxy) : "")));
    args.add(context.toString());
    engine.client().stream(
        args,
        line -> {
          notices.detail(line);
          log.append(line).append('\n').delete(0, Math.max(0, log.length() - (16 << 10)));
        });
    return find(name);
  }

  /**
   * Keeps a container's files as an image with no name.
   *
   * @param from the container's image
   * @return empty if the container is gone, or its files cannot be kept
   */
  public Optional<ContainerImage> commit(String container, ContainerImage from) throws IOException {
    AtomicReference<String> last = new AtomicReference<>("");
    for (int tries = 0; tries < 2; tries++) {
      if (engine.client().stream(List.of("commit", container), last::set) == 0
          && last.get().matches("(sha256:)?\\p{XDigit}{64}")) {
        return Optional.of(from.withFiles("sha256:" + last.get().replace("sha256:", "")));
      }
      engine.checkAlive();
    }
    notices.warn(
        "The files of an agent's container could not be kept: "
            + EngineClient.errorText(last.get()));
    return Optional.empty();
  }
}
