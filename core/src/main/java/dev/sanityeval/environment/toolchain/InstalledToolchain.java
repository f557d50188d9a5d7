package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.Service;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An installed toolchain, with one task's dependencies where it has any: all that a sandbox needs
 * to build and test.
 *
 * @param prefix where its packages are: on the host, or in the image; null with none
 * @param image null outside containers
 * @param files outputs of the set-up and the build that are copied into a workspace
 */
public record InstalledToolchain(
    Toolchain toolchain,
    @Nullable Path prefix,
    @Nullable ContainerImage image,
    String version,
    Mount cache,
    Mount downloads,
    List<Mount> outputs,
    FileTree files,
    List<Service> services)
    implements TrialEnvironment {
  static final String CACHE = "/var/cache/build";
  static final String DOWNLOADS = "/var/cache/downloads";

  /** With an empty build cache and no dependencies, and its name in place of its version. */
  static InstalledToolchain cold(
      Toolchain toolchain, @Nullable Path prefix, @Nullable ContainerImage image) {
    Mount cache = new Mount.Empty(CACHE);
    Mount downloads = new Mount.Empty(DOWNLOADS);
    return new InstalledToolchain(
        toolchain,
        prefix,
        image,
        toolchain.name(),
        cache,
        downloads,
        List.of(),
        FileTree.EMPTY,
        List.of());
  }

  InstalledToolchain with(String version, Mount cache) {
    return new InstalledToolchain(
        toolchain, prefix, image, version, cache, downloads, outputs, files, services);
  }

  InstalledToolchain withDependencies(Mount downloads, List<Mount> outputs, FileTree files) {
    return new InstalledToolchain(
        toolchain, prefix, image, version, cache, downloads, outputs, files, services);
  }

  InstalledToolchain with(List<Service> services) {
    return new InstalledToolchain(
        toolchain, prefix, image, version, cache, downloads, outputs, files, services);
  }

  /** With a copy of its build cache in a new folder, which commands write to for good. */
  InstalledToolchain writingCacheTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    if (cache instanceof Mount.Throwaway seed) {
      FileOps.copy(seed.source(), folder);
    }
    return with(version, new Mount.Bind(folder, CACHE, true));
  }

  @Override
  public Sandbox withServices(Sandbox sandbox) {
    return services.isEmpty() ? sandbox : new ServiceSandbox(sandbox, this);
  }

  @Override
  public List<Mount> mounts() {
    List<Mount> mounts = new ArrayList<>(outputs);
    if (image != null) {
      mounts.add(new Mount.Root(image));
    } else if (prefix != null) {
      mounts.add(new Mount.Bind(prefix, Conda.placeOf(prefix).toString(), false));
    }
    // Each mount slows the launch, so a toolchain gets only the ones that it names.
    if (toolchain.warmup() != null || mentions("{cache}")) {
      mounts.add(cache);
    }
    if (mentions("{downloads}")) {
      mounts.add(downloads);
    }
    return mounts;
  }

  /** Whether it runs in a user's image, with whatever that has in place of the pinned packages. */
  boolean usesCustomImage() {
    return image != null && prefix == null && !toolchain.packages().specs().isEmpty();
  }

  private boolean mentions(String placeholder) {
    return toolchain.variables().values().stream().anyMatch(value -> value.contains(placeholder));
  }

  @Override
  public Invocation invocation(Sandbox sandbox, List<String> command, Duration timeout) {
    Map<String, String> variables = new TreeMap<>(toolchain.variables());
    variables.values().removeIf(value -> usesCustomImage() && value.contains("{prefix}"));
    return Invocation.of(command, timeout)
        .withVariables(expand(variables, sandbox))
        .withPath(toolchain.path().stream().map(folder -> expand(folder, sandbox)).toList())
        .withPath(prefix == null ? List.of() : List.of(Conda.placeOf(prefix) + "/bin"));
  }

  Map<String, String> expand(Map<String, String> variables, Sandbox sandbox) {
    Map<String, String> expanded = new TreeMap<>(variables);
    expanded.replaceAll((_, value) -> expand(value, sandbox));
    return expanded;
  }

  /** Fills in the placeholders of a toolchain file. */
  public String expand(String text, Sandbox sandbox) {
    return text.replace("{prefix}", prefix == null ? "/usr" : Conda.placeOf(prefix).toString())
        .replace("{arch}", image == null ? CondaPlatform.arch() : image.arch())
        .replace("{cache}", sandbox.locate(CACHE))
        .replace("{downloads}", sandbox.locate(DOWNLOADS));
  }
}
