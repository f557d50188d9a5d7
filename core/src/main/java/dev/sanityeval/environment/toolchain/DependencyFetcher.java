package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.io.TextFiles;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Runs a task's set-up once, with the network and the package managers' settings but no keys, and
 * keeps what it fetched. It sees only what an agent will see.
 */
record DependencyFetcher(
    SetupRunner runner, InstalledToolchain installed, TaskContent content, SetupCommand setup) {
  private static final List<String> CERTIFICATE_BUNDLES =
      List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");

  /** Returns the toolchain with the dependencies, which are fetched unless they are cached. */
  InstalledToolchain install(CacheFolder cache) throws IOException {
    FileTree inputs = inputs();
    boolean shared = setup.inputs() != null;
    Toolchain toolchain = installed.toolchain();
    String owner = shared ? toolchain.name() : content.task().folderName();
    String tools =
        (shared ? toolchain.fingerprint() : toolchain.packages().specs()) + installed.imageKey();
    String name = owner + "-" + Blake3.key(inputs.hash(), cacheKey(setup), tools);
    Path entry = cache.once(CacheFolder.Category.SETUP, name, made -> fetch(inputs, made));
    List<Mount> folders = new ArrayList<>();
    Map<String, FileData> files = new HashMap<>();
    for (String output : setup.outputs()) {
      Path path = entry.resolve("workspace").resolve(output);
      if (Files.isDirectory(path)) {
        folders.add(new Mount.Throwaway(path, Sandbox.WORKSPACE + "/" + output));
      } else {
        files.put(output, FileData.read(path));
      }
    }
    Mount downloads = new Mount.Throwaway(entry.resolve("downloads"), InstalledToolchain.DOWNLOADS);
    return installed.withDependencies(downloads, folders, FileTree.of(files));
  }

  /** Not the record's toString, because a renamed class would make every user download again. */
  static String cacheKey(SetupCommand setup) {
    return "Setup[command=%s, inputs=%s, outputs=%s]"
        .formatted(setup.command(), setup.inputs(), setup.outputs());
  }

  private FileTree inputs() {
    List<String> named = setup.inputs();
    Map<String, FileData> files = new HashMap<>(content.visible().files());
    if (named != null) {
      for (String path : named) {
        if (!files.containsKey(path)) {
          throw new EnvironmentException(
              FailureKind.SETUP_FAILED,
              "setup.inputs of %s has %s, which is not a file that an agent gets. %s"
                  .formatted(content.task().id(), path, Wording.suggest(path, files.keySet())));
        }
      }
      files.keySet().retainAll(named);
    }
    return FileTree.of(files);
  }

  private void fetch(FileTree inputs, Path entry) throws IOException {
    String id = content.task().id();
    String what = "The set-up of %s, `%s`,".formatted(id, ShellQuoting.join(setup.command()));
    runner.host().notices().info("Fetching the dependencies of " + id + " (first use only)");
    Path workspace = entry.resolve("workspace");
    inputs.writeTo(Files.createDirectories(workspace));
    Path folder = Files.createDirectory(entry.resolve("downloads"));
    Mount downloads = new Mount.Bind(folder, InstalledToolchain.DOWNLOADS, true);
    InstalledToolchain writing = installed.withDependencies(downloads, List.of(), FileTree.EMPTY);
    try (TempFolders.Folder settings = runner.host().scratch().folder("settings")) {
      Toolchain.Online online = installed.toolchain().online();
      Map<String, String> variables = variables(online);
      SandboxSpec spec =
          SandboxSpec.sealed(workspace, writing.mounts(), runner.limits())
              .withNetwork()
              .with(settingsFiles(online, settings.path()))
              .with(certificates(variables));
      Function<Sandbox, Invocation> command =
          sandbox ->
              writing
                  .invocation(sandbox, setup.command(), SetupRunner.TIMEOUT)
                  .withVariables(writing.expand(online.variables(), sandbox))
                  .withVariables(variables);
      runner.run(spec, command, FailureKind.SETUP_FAILED, what);
    }
    for (String output : setup.outputs()) {
      Path path = workspace.resolve(output);
      // Through a link, an output would carry any file of the host into the next sandbox.
      if (!FileOps.real(path).equals(path)
          || !(Files.isDirectory(path) || Files.isRegularFile(path))) {
        String problem = "did not leave " + output + " as a file or folder. Check setup.outputs";
        throw new EnvironmentException(
            FailureKind.SETUP_FAILED, what + " " + problem + ".", "", new Detail(problem, false));
      }
    }
  }

  private Map<String, String> variables(Toolchain.Online online) {
    ProcessEnvironment environment = runner.host().environment();
    Map<String, String> variables =
        environment.matching(name ->
            !Secrets.isSecretName(name)
                && online.passVariables().stream().anyMatch(name::equalsIgnoreCase));
    variables.putAll(environment.networkSettings());
    variables.replaceAll((_, value) -> Secrets.withoutLogins(value));
    addSystemCertificates(variables);
    return variables;
  }

  /** conda's programs have their own root certificates, and would miss the system's. */
  static void addSystemCertificates(Map<String, String> variables) {
    CERTIFICATE_BUNDLES.stream()
        .filter(bundle -> Files.exists(Path.of(bundle)))
        .forEach(bundle -> {
          variables.putIfAbsent("SSL_CERT_FILE", bundle);
          variables.putIfAbsent("NODE_EXTRA_CA_CERTS", bundle);
        });
  }

  private static List<Mount.Bind> certificates(Map<String, String> variables) {
    return variables.entrySet().stream()
        .filter(variable -> variable.getKey().matches(".*(CERT|CA_BUNDLE).*"))
        .map(variable -> Path.of(variable.getValue()))
        .filter(path -> path.isAbsolute() && !path.startsWith("/etc/ssl/certs"))
        .filter(path -> !CERTIFICATE_BUNDLES.contains(path.toString()) && Files.exists(path))
        .map(path -> new Mount.Bind(FileOps.real(path), path.toString(), false))
        .toList();
  }

  /** Copies of the user's settings files, without the lines that hold credentials. */
  private List<Mount> settingsFiles(Toolchain.Online online, Path folder) throws IOException {
    List<Mount> mounts = new ArrayList<>();
    for (String name : online.passFiles()) {
      Path file = runner.host().environment().home().resolve(name);
      if (Files.isRegularFile(file)) {
        List<String> lines =
            TextFiles.read(file, file.toString())
                .lines()
                .filter(line -> !Secrets.isSecretName(line.split("=", 2)[0]))
                .map(Secrets::withoutLogins)
                .toList();
        Path copy = Files.write(folder.resolve(Integer.toString(mounts.size())), lines);
        mounts.add(new Mount.Bind(copy, Sandbox.HOME + "/" + name, false));
      }
    }
    return mounts;
  }
}
