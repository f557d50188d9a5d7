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

  /** conda's programs have room for a prefix of 255 bytes. */
  private static final int MAX_PLAIN_LENGTH = 160;

  private static final Pattern PLAIN_PATH =
      Pattern.compile("[\\w/.+@-]{1," + MAX_PLAIN_LENGTH + "}");
  private static final String RELOCATED = "-relocated";
  private static final String RELOCATED_TO = "/run/packages";
  private static final Pattern VERSION = Pattern.compile("\"version\":\\s*\"([\\d.]+)\"");
  private static final Pattern SETTINGS = Pattern.compile("PATH|(CONDA|MAMBA)(RC|_SSL_.*)");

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

  /**
   * The packages for a sandbox that can mount them anywhere. Compilers put their own path into
   * PATH, linker flags and scripts, so where the cache's path is not plain they are installed for
   * another one, which {@link #placeOf} gives.
   */
  public Path installForSandbox(PackageSet packages) throws IOException {
    if (!installs || PLAIN_PATH.matcher(cache.root().toString()).matches()) {
      return install(packages);
    }
    return cache.once(
        CacheFolder.Category.PACKAGES,
        packages.folderName() + RELOCATED,
        prefix -> installAt(packages, prefix, placeOf(prefix).toString()));
  }

  /** Whether {@link #install} or {@link #installForSandbox} has nothing left to do. */
  public boolean isInstalled(PackageSet packages) {
    return installed(packages)
        .or(() -> cache.find(CacheFolder.Category.PACKAGES, packages.folderName() + RELOCATED))
        .isPresent();
  }

  /**
   * The releases of a package that conda-forge has for this machine.
   *
   * @throws EnvironmentException if it cannot be asked
   */
  public List<String> versions(String name) throws IOException {
    List<String> arguments = List.of("search", "--json", name);
    StringBuilder log = new StringBuilder();
    int code =
        withMicromamba((micromamba, home) ->
            processes.run(
                command(micromamba, arguments),
                variables(home),
                line -> log.append(line).append('\n')));
    if (code != 0) {
      throw new EnvironmentException(
          FailureKind.INSTALL_FAILED,
          "micromamba could not look up %s (exit code %d). Check the network and the proxy settings."
              .formatted(name, code),
          Secrets.withoutLogins(log.toString()));
    }
    return VERSION.matcher(log).results().map(found -> found.group(1)).distinct().toList();
  }

  /** The path at which an installed prefix works. */
  public static Path placeOf(Path prefix) {
    return FileOps.name(prefix).endsWith(RELOCATED)
        ? Path.of(RELOCATED_TO, FileOps.name(prefix))
        : prefix;
  }

  /** Why compilers may not work in place, if the cache's path gives a reason. */
  public Optional<String> pathProblem() {
    return Optional.of(
            "The cache's path, %s, is over %d characters long or has one other than letters, digits and / . _ + - @, which many compilers cannot take. Name a plainer one by SANITY_CACHE_DIR or harness.cache_dir."
                .formatted(cache.root(), MAX_PLAIN_LENGTH))
        .filter(_ -> !PLAIN_PATH.matcher(cache.root().toString()).matches());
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

  private interface MicromambaCall<T> {
    T with(Path micromamba, Path home) throws IOException;
  }

  private <T> T withMicromamba(MicromambaCall<T> call) throws IOException {
    Path micromamba = new Micromamba(cache, environment, notices).program();
    // All prefixes are linked from one store of downloads.
    return cache.exclusively(
        "micromamba",
        () -> {
          Path home = cache.workFolder(CacheFolder.Category.MICROMAMBA, "home");
          try (TempFolders.Folder _ = MicromambaHome.at(home, environment.home())) {
            return call.with(micromamba, home);
          }
        });
  }

  private Path installAt(PackageSet packages, Path prefix, String destination) throws IOException {
    return withMicromamba(
        (micromamba, home) -> create(micromamba, home, packages, prefix, destination));
  }

  private static List<String> command(Path micromamba, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(micromamba.toString()));
    command.addAll(arguments);
    command.addAll(List.of("--override-channels", "--channel", "conda-forge"));
    return command;
  }

  private Map<String, String> variables(Path home) throws IOException {
    Path store = cache.workFolder(CacheFolder.Category.MICROMAMBA, "store");
    Map<String, String> variables = environment.networkSettings();
    variables.putAll(environment.matching(SETTINGS.asMatchPredicate()));
    variables.put("MAMBA_ROOT_PREFIX", store.toString());
    // This one is read as a YAML list, where a comma or a colon in a bare path means something.
    variables.put(
        "CONDA_PKGS_DIRS", "'" + store.resolve("pkgs").toString().replace("'", "''") + "'");
    variables.put("HOME", home.toString());
    variables.put("TMPDIR", environment.tempFolder().toString());
    variables.put("XDG_CACHE_HOME", store.toString());
    // A prefix's files are hard links into the store, so damage to one is damage to both.
    variables.put("MAMBA_SAFETY_CHECKS", "enabled");
    return variables;
  }

  private Path create(
      Path micromamba, Path home, PackageSet packages, Path prefix, String destination)
      throws IOException {
    notices.info("Installing " + packages.name() + " from conda-forge (first use only)");
    List<String> command =
        command(
            micromamba,
            List.of(
                "create",
                "--yes",
                "--prefix",
                prefix.toString(),
                "--platform",
                packages.platform()));
    if (!destination.equals(prefix.toString())) {
      command.addAll(List.of("--relocate-prefix", destination));
    }
    command.addAll(packages.specs());

    Map<String, String> variables = variables(home);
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
