package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.EnvironmentException;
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

/**
 * Runs a task's set-up once, with the network and the package managers' settings but no keys, and
 * keeps what it fetched. It sees only what an agent will see.
 */
final class DependencyFetcher {
  private static final List<String> CERTIFICATE_BUNDLES =
      List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");

  private final HostServices host;
  private final CacheFolder cache;
  private final SandboxBackend backend;
  private final ResourceLimits limits;

  DependencyFetcher(
      HostServices host, CacheFolder cache, SandboxBackend backend, ResourceLimits limits) {
    this.host = host;
    this.cache = cache;
    this.backend = backend;
    this.limits = limits;
  }

  InstalledToolchain add(InstalledToolchain installed, TaskContent content, SetupCommand setup)
      throws IOException {
    FileTree inputs = inputs(content, setup);
    boolean shared = setup.inputs() != null;
    String name =
        (shared ? installed.toolchain().name() : content.task().folderName())
            + "-"
            + Blake3.key(
                inputs.hash(),
                setup.toString(),
                (shared
                        ? installed.toolchain().fingerprint()
                        : installed.toolchain().packages().specs())
                    + installed.imageKey());
    Path entry =
        cache.once(
            CacheFolder.Category.SETUP, name, made -> fetch(installed, content, setup, made));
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
    return installed.withDependencies(
        new Mount.Throwaway(entry.resolve("downloads"), InstalledToolchain.DOWNLOADS),
        folders,
        FileTree.of(files));
  }

  private static FileTree inputs(TaskContent content, SetupCommand setup) {
    List<String> named = setup.inputs();
    Map<String, FileData> files = new HashMap<>(content.visible().files());
    if (named != null) {
      for (String path : named) {
        if (!files.containsKey(path)) {
          throw new EnvironmentException(
              FailureKind.SETUP_FAILED,
              "setup.inputs of %s has %s, which is no file that an agent gets. %s"
                  .formatted(content.task().id(), path, Wording.suggest(path, files.keySet())));
        }
      }
      files.keySet().retainAll(named);
    }
    return FileTree.of(files);
  }

  private void fetch(
      InstalledToolchain installed, TaskContent content, SetupCommand setup, Path entry)
      throws IOException {
    String what =
        "The set-up of %s, `%s`,"
            .formatted(content.task().id(), ShellQuoting.join(setup.command()));
    host.notices()
        .info("Fetching the dependencies of " + content.task().id() + " (first use only)");
    Path workspace = entry.resolve("workspace");
    inputs(content, setup).writeTo(Files.createDirectories(workspace));
    Mount downloads =
        new Mount.Bind(
            Files.createDirectory(entry.resolve("downloads")), InstalledToolchain.DOWNLOADS, true);
    InstalledToolchain writing = installed.withDependencies(downloads, List.of(), FileTree.EMPTY);
    try (TempFolders.Folder settings = host.scratch().folder("settings")) {
      Toolchain.Online online = installed.toolchain().online();
      Map<String, String> variables = variables(online);
      SandboxSpec spec =
          SandboxSpec.sealed(workspace, writing.mounts(), limits)
              .withNetwork()
              .with(settingsFiles(online, settings.path()))
              .with(certificates(variables));
      try (Sandbox sandbox = backend.open(spec)) {
        Invocation invocation =
            writing
                .invocation(sandbox, setup.command(), SetupRunner.TIMEOUT)
                .withVariables(writing.expand(online.variables(), sandbox))
                .withVariables(variables);
        SetupRunner.run(sandbox, invocation, FailureKind.SETUP_FAILED, what);
      }
    }
    for (String output : setup.outputs()) {
      Path path = workspace.resolve(output);
      // Through a link, an output would carry any file of the host into the next sandbox.
      if (!FileOps.real(path).equals(path)
          || !(Files.isDirectory(path) || Files.isRegularFile(path))) {
        throw new EnvironmentException(
            FailureKind.SETUP_FAILED,
            what + " did not leave " + output + " as a file or folder. Check setup.outputs.");
      }
    }
  }

  private Map<String, String> variables(Toolchain.Online online) {
    ProcessEnvironment environment = host.environment();
    Map<String, String> variables =
        environment.matching(name ->
            !Secrets.isSecretName(name)
                && online.passVariables().stream().anyMatch(name::equalsIgnoreCase));
    variables.putAll(environment.networkSettings());
    variables.replaceAll((_, value) -> Secrets.withoutLogins(value));
    trustTheMachinesRoots(variables);
    return variables;
  }

  /** conda's programs bring their own roots and would miss those that the machine's owner added. */
  static void trustTheMachinesRoots(Map<String, String> variables) {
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
      Path file = host.environment().home().resolve(name);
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
