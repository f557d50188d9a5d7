package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.container.ContainerBackend;
import dev.sanityeval.support.config.ImageSettings;
import dev.sanityeval.support.config.TaskGrants;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.OnceCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes toolchains ready for use: packages installed, version known and cache warm. */
public final class ToolchainInstaller {

  private final HostServices host;
  private final CacheFolder cache;
  private final SandboxBackend backend;
  private final ResourceLimits limits;
  private final Optional<ToolchainImages> images;
  private final OnceCache<InstalledToolchain> installedToolchains = new OnceCache<>();

  public ToolchainInstaller(
      HostServices host,
      CacheFolder cache,
      SandboxBackend backend,
      ResourceLimits limits,
      ImageSettings named,
      TaskGrants grants) {
    images =
        ContainerBackend.of(backend)
            .map(containers -> new ToolchainImages(containers, named, grants, limits, host));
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
            && cache.find(CacheFolder.Category.WARM, warmName(toolchain, "")).isPresent());
  }

  /**
   * The toolchain with a task's dependencies.
   *
   * @throws EnvironmentException if either cannot be had
   */
  public InstalledToolchain installed(Toolchain toolchain, TaskContent content) throws IOException {
    String image =
        content.task().environment() instanceof EnvironmentSpec.WithToolchain spec
            ? spec.image()
            : null;
    if (image != null) {
      var _ = requireImages(content.task(), image);
    }
    InstalledToolchain installed = installedIn(toolchain, image);
    Optional<String> lack = toolchain.lackFor(content.task(), content.hasReference());
    if (lack.isPresent() && !installed.isForeign()) {
      throw new EnvironmentException(
          FailureKind.RUNNER_MISSING, content.task().id() + ": " + lack.get());
    }
    Optional<SetupCommand> setup = toolchain.setupFor(content.task());
    return setup.isEmpty()
        ? installed
        : new DependencyFetcher(host, cache, backend, limits).add(installed, content, setup.get());
  }

  /**
   * The image of a task that has its own container, built if need be.
   *
   * @throws EnvironmentException if it cannot be had
   */
  public ContainerImage image(
      Toolchain toolchain, TaskContent content, EnvironmentSpec.OwnContainer spec)
      throws IOException {
    String named = spec.image();
    return named == null
        ? requireImages(content.task(), "from " + EnvironmentSpec.OwnContainer.FOLDER)
            .built(content, spec.network())
        : requireImages(content.task(), named).of(toolchain, named);
  }

  private ToolchainImages requireImages(Task task, String image) {
    return images.orElseThrow(() ->
        new EnvironmentException(
            FailureKind.IMAGE_MISSING,
            "Task %s needs its image %s. Add --sandbox docker or --sandbox podman."
                .formatted(task.id(), image)));
  }

  /** Tries once a process: after a failure, every later call fails alike. */
  public InstalledToolchain installed(Toolchain toolchain) throws IOException {
    return installedIn(toolchain, null);
  }

  private InstalledToolchain installedIn(Toolchain toolchain, @Nullable String tasksImage)
      throws IOException {
    return installedToolchains.get(
        toolchain.name() + " " + tasksImage, () -> install(cold(toolchain, tasksImage)));
  }

  private InstalledToolchain cold(Toolchain toolchain, @Nullable String tasksImage)
      throws IOException {
    if (images.isPresent()) {
      ContainerImage image = images.get().of(toolchain, tasksImage);
      return InstalledToolchain.cold(
          toolchain, ToolchainImages.prefixIn(image).orElse(null), image);
    }
    boolean bare = toolchain.packages().specs().isEmpty();
    return InstalledToolchain.cold(
        toolchain, bare ? null : host.conda().install(toolchain.packages()), null);
  }

  private InstalledToolchain install(InstalledToolchain cold) throws IOException {
    Toolchain toolchain = cold.toolchain();
    if (toolchain.packages().specs().isEmpty() && toolchain.warmup() == null) {
      return cold.withVersion(version(cold));
    }
    Path warm =
        cache.once(
            CacheFolder.Category.WARM,
            warmName(toolchain, cold.imageKey()),
            entry -> warm(cold, entry));
    return cold.withVersion(Files.readString(warm.resolve("version")))
        .withCache(new Mount.Throwaway(warm.resolve("cache"), InstalledToolchain.CACHE));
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

  private void warm(InstalledToolchain cold, Path entry) throws IOException {
    Path folder = Files.createDirectories(entry.resolve("cache"));
    Files.writeString(entry.resolve("version"), version(cold));
    Toolchain.Warmup warmup = cold.toolchain().warmup();
    if (warmup != null) {
      String name = cold.toolchain().name();
      host.notices().info("Warming the build cache of " + name + " (first use only)");
      InstalledToolchain writing =
          cold.withCache(new Mount.Bind(folder, InstalledToolchain.CACHE, true));
      try {
        run(writing, warmup.files(), warmup.command(), "The warm-up of toolchain " + name);
      } catch (EnvironmentException e) {
        // It is written for the pinned packages. The reference shows whether tests run without it.
        if (!cold.isForeign() || e.kind() != FailureKind.TOOLCHAIN_FAILED) {
          throw e;
        }
        host.notices().warn(e.getMessage() + " In this image, builds start cold");
      }
    }
  }

  private String version(InstalledToolchain installed) throws IOException {
    Toolchain toolchain = installed.toolchain();
    if (toolchain.versionCommand().isEmpty()) {
      return toolchain.name();
    }
    String what =
        "The version command of toolchain "
            + toolchain.name()
            + (installed.image() == null ? "" : ", in image " + installed.image().name() + ",");
    String printed = run(installed, FileTree.EMPTY, toolchain.versionCommand(), what);
    return Wording.shorten(Wording.oneLine(printed), 200);
  }

  private String run(
      InstalledToolchain installed, FileTree files, List<String> command, String what)
      throws IOException {
    try (TempFolders.Folder workspace = host.scratch().folder("chore")) {
      files.writeTo(workspace.path());
      try (Sandbox sandbox =
          backend.open(SandboxSpec.sealed(workspace.path(), installed.mounts(), limits))) {
        return SetupRunner.run(
            sandbox,
            installed.invocation(sandbox, command, SetupRunner.TIMEOUT),
            FailureKind.TOOLCHAIN_FAILED,
            what);
      }
    }
  }
}
