package dev.sanityeval.environment.cache;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/**
 * Installs conda-forge packages into the cache folder, on first use.
 *
 * @param installs false to use only what is installed already
 */
public record Conda(
    CacheFolder cache,
    ProcessEnvironment environment,
    Processes processes,
    Notices notices,
    boolean installs) {

  private static final Pattern SETTINGS =
      Pattern.compile("HOME|PATH|TMPDIR|(CONDA|MAMBA)(RC|_SSL_.*)");

  public Conda(
      CacheFolder cache, ProcessEnvironment environment, Processes processes, Notices notices) {
    this(cache, environment, processes, notices, true);
  }

  /** For a command that must not change anything. */
  public Conda withoutInstalling() {
    return new Conda(cache, environment, processes, notices, false);
  }

  public Optional<Path> installed(PackageSet packages) {
    return cache.find(CacheFolder.Category.PACKAGES, packages.folderName());
  }

  /** The prefix that holds the packages. It works only at this path. */
  public Path install(PackageSet packages) throws IOException {
    if (!installs) {
      return installed(packages)
          .orElseThrow(() ->
              new EnvironmentException(
                  FailureKind.NOT_INSTALLED, packages.name() + " is not installed yet."));
    }
    return cache.once(
        CacheFolder.Category.PACKAGES,
        packages.folderName(),
        prefix -> installAt(packages, prefix, prefix.toString()));
  }

  /** Installs packages that are to run at another path, in an image. */
  public interface Stage {
    /** Gives the folder that holds them until the work is done. */
    Path install(PackageSet packages, String destination) throws IOException;
  }

  /** Work with staged packages. */
  public interface Staging<T> {
    T with(Stage stage) throws IOException;
  }

  /** Runs the work under a lock that all sanity processes share. */
  public <T> T staging(Staging<T> work) throws IOException {
    return cache.exclusively(
        "image",
        () -> {
          // Beside the store of downloads, from which it is linked.
          Path folder = cache.workFolder(CacheFolder.Category.MICROMAMBA, "staging");
          FileOps.delete(folder);
          try (TempFolders.Folder _ = new TempFolders.Folder(folder)) {
            return work.with((packages, destination) ->
                installAt(packages, folder.resolve("." + destination).normalize(), destination));
          }
        });
  }

  private Path installAt(PackageSet packages, Path prefix, String destination) throws IOException {
    Path micromamba = new Micromamba(cache, environment, notices).program();
    // All prefixes are linked from one store of downloads.
    return cache.exclusively("micromamba", () -> create(micromamba, packages, prefix, destination));
  }

  private Path create(Path micromamba, PackageSet packages, Path prefix, String destination)
      throws IOException {
    notices.info("Installing " + packages.name() + " from conda-forge (first use only)");
    Path store = cache.workFolder(CacheFolder.Category.MICROMAMBA, "store");
    List<String> command = new ArrayList<>(List.of(micromamba.toString(), "create", "--yes"));
    command.addAll(List.of("--prefix", prefix.toString(), "--platform", packages.platform()));
    command.addAll(List.of("--override-channels", "--channel", "conda-forge"));

    if (!destination.equals(prefix.toString())) {
      command.addAll(List.of("--relocate-prefix", destination));
    }
    command.addAll(packages.specs());
    Map<String, String> variables = environment.networkSettings();
    variables.putAll(environment.matching(SETTINGS.asMatchPredicate()));
    variables.put("MAMBA_ROOT_PREFIX", store.toString());
    variables.put("CONDA_PKGS_DIRS", store.resolve("pkgs").toString());
    variables.put("XDG_CACHE_HOME", store.toString());
    variables.put("MAMBA_REGISTER_ENVS", "false");
    // A prefix's files are hard links into the store, so damage to one is damage to both.
    variables.put("MAMBA_SAFETY_CHECKS", "enabled");
    if (!destination.equals(prefix.toString())
        || !packages.platform().equals(CondaPlatform.name())) {
      // They will run on the C library of helpers.toml, whatever this machine has.
      variables.put("CONDA_OVERRIDE_GLIBC", "2.34");
      variables.put("CONDA_OVERRIDE_LINUX", "5.14");
    }
    StringBuilder log = new StringBuilder();
    AtomicInteger linked = new AtomicInteger();
    int code =
        processes.run(
            command,
            variables,
            line -> {
              log.append(line).append('\n');
              if (line.strip().startsWith("Total download")) {
                notices.info("  " + packages.name() + ": " + line.strip());
              } else if (line.startsWith("Linking ") && linked.incrementAndGet() % 10 == 0) {
                notices.info("  " + packages.name() + ": " + linked + " packages in place");
              }
            });
    if (code != 0) {
      throw new EnvironmentException(
          FailureKind.INSTALL_FAILED,
          ("micromamba could not install %s (exit code %d). Check the network, the proxy settings"
                  + " and the free space in %s, then try again.")
              .formatted(packages.name(), code, prefix.getParent()),
          Secrets.withoutLogins(log.toString()));
    }
    return prefix;
  }
}
