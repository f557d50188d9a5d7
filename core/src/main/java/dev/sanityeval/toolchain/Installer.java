package dev.sanityeval.toolchain;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.cache.CacheFolder;
import dev.sanityeval.cache.Conda;
import dev.sanityeval.config.Consent;
import dev.sanityeval.config.ImageSettings;
import dev.sanityeval.engine.Image;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Futures;
import dev.sanityeval.sandbox.Backend;
import dev.sanityeval.sandbox.Host;
import dev.sanityeval.sandbox.Limits;
import dev.sanityeval.sandbox.Mount;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.storage.Scratch;
import dev.sanityeval.task.RewardTerms;
import dev.sanityeval.task.Setup;
import dev.sanityeval.task.TaskContent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Makes toolchains ready for use: packages installed, version known and cache warm. */
public final class Installer {
  private static final String KIND = "toolchain_failed";

  private final Host host;
  private final CacheFolder cache;
  private final Backend backend;
  private final Limits limits;
  private final Optional<ToolchainImages> images;
  private final Map<String, FutureTask<Kit>> kits = new ConcurrentHashMap<>();

  public Installer(
      Host host,
      CacheFolder cache,
      Backend backend,
      Limits limits,
      ImageSettings named,
      Consent consent) {
    images =
        backend
            .containers()
            .map(containers -> new ToolchainImages(containers, named, consent, limits, host));
    this.host = host;
    this.cache = cache;
    this.backend = backend;
    this.limits = limits;
  }

  /** Empty outside containers. */
  public Optional<ToolchainImages> images() {
    return images;
  }

  /** Whether a first use would have nothing left to download or build. */
  public static boolean isInstalled(Toolchain toolchain, Conda conda, CacheFolder cache) {
    return toolchain.packages().specs().isEmpty()
        || (conda.installed(toolchain.packages()).isPresent()
            && cache.find(CacheFolder.Shelf.WARM, warmName(toolchain, "")).isPresent());
  }

  /**
   * The toolchain with a task's dependencies.
   *
   * @throws EnvironmentException if either cannot be had
   */
  public Kit kit(Toolchain toolchain, TaskContent content) throws IOException {
    String image = content.task().image();
    RewardTerms reward = content.task().reward();
    if ((image != null || reward != null) && images.isEmpty()) {
      throw new EnvironmentException(
          "image_missing",
          "Task %s needs its image %s. Add --sandbox docker or --sandbox podman."
              .formatted(
                  content.task().id(),
                  requireNonNullElse(image, "from " + RewardTerms.ENVIRONMENT)));
    }
    if (reward != null) {
      return Kit.cold(
          toolchain,
          null,
          reward.dockerfile() ? images.get().built(content) : images.get().of(toolchain, image));
    }
    Kit kit = kitIn(toolchain, image);
    Optional<String> lack = toolchain.lackFor(content.task(), content.hasReference());
    if (lack.isPresent() && !kit.isForeign()) {
      throw new EnvironmentException("runner_missing", content.task().id() + ": " + lack.get());
    }
    Optional<Setup> setup = toolchain.setupFor(content.task());
    return setup.isEmpty()
        ? kit
        : new Dependencies(host, cache, backend, limits).add(kit, content, setup.get());
  }

  /** Tries once a process: after a failure, every later call fails alike. */
  public Kit kit(Toolchain toolchain) throws IOException {
    return kitIn(toolchain, null);
  }

  private Kit kitIn(Toolchain toolchain, @Nullable String tasksImage) throws IOException {
    FutureTask<Kit> once =
        kits.computeIfAbsent(
            toolchain.name() + " " + tasksImage,
            _ -> new FutureTask<>(() -> install(cold(toolchain, tasksImage))));
    once.run();
    return Futures.await(once);
  }

  private Kit cold(Toolchain toolchain, @Nullable String tasksImage) throws IOException {
    if (images.isPresent()) {
      Image image = images.get().of(toolchain, tasksImage);
      return Kit.cold(toolchain, ToolchainImages.prefixIn(image).orElse(null), image);
    }
    boolean bare = toolchain.packages().specs().isEmpty();
    return Kit.cold(toolchain, bare ? null : host.conda().install(toolchain.packages()), null);
  }

  private Kit install(Kit cold) throws IOException {
    Toolchain toolchain = cold.toolchain();
    if (toolchain.packages().specs().isEmpty() && toolchain.warmup() == null) {
      return cold.withVersion(version(cold));
    }
    Path warm =
        cache.once(
            CacheFolder.Shelf.WARM,
            warmName(toolchain, cold.imageKey()),
            entry -> warm(cold, entry));
    return cold.withVersion(Files.readString(warm.resolve("version")))
        .withCache(new Mount.Throwaway(warm.resolve("cache"), Kit.CACHE));
  }

  private static String warmName(Toolchain toolchain, String imageKey) {
    Toolchain.Warmup warmup = toolchain.warmup();
    return toolchain.name()
        + "-"
        + Blake3.key(
            toolchain.packages().specs() + imageKey,
            toolchain.variables() + " " + toolchain.path(),
            toolchain.versionCommand().toString(),
            warmup == null ? "" : warmup.command() + warmup.files().hash());
  }

  private void warm(Kit cold, Path entry) throws IOException {
    Path folder = Files.createDirectories(entry.resolve("cache"));
    Files.writeString(entry.resolve("version"), version(cold));
    Toolchain.Warmup warmup = cold.toolchain().warmup();
    if (warmup != null) {
      String name = cold.toolchain().name();
      host.notices().info("Warming the build cache of " + name + " (first use only)");
      Kit writing = cold.withCache(new Mount.Bind(folder, Kit.CACHE, true));
      try {
        run(writing, warmup.files(), warmup.command(), "The warm-up of toolchain " + name);
      } catch (EnvironmentException e) {
        // It is written for the pinned packages. The reference shows whether tests run without it.
        if (!cold.isForeign() || !e.kind().equals(KIND)) {
          throw e;
        }
        host.notices().warn(e.getMessage() + " In this image, builds start cold");
      }
    }
  }

  private String version(Kit kit) throws IOException {
    Toolchain toolchain = kit.toolchain();
    if (toolchain.versionCommand().isEmpty()) {
      return toolchain.name();
    }
    String what =
        "The version command of toolchain "
            + toolchain.name()
            + (kit.image() == null ? "" : ", in image " + kit.image().name() + ",");
    String printed = run(kit, FileTree.EMPTY, toolchain.versionCommand(), what);
    return Wording.shorten(Wording.oneLine(printed), 200);
  }

  private String run(Kit kit, FileTree files, List<String> command, String what)
      throws IOException {
    try (Scratch.Folder workspace = host.scratch().folder("chore")) {
      files.writeTo(workspace.path());
      try (Sandbox sandbox =
          backend.open(SandboxSpec.sealed(workspace.path(), kit.mounts(), limits))) {
        return Chores.run(sandbox, kit.invocation(sandbox, command, Chores.TIMEOUT), KIND, what);
      }
    }
  }
}
