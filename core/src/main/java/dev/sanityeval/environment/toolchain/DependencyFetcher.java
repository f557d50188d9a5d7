package dev.sanityeval.environment.toolchain;

import dev.sanityeval.domain.task.EnvironmentSpec;
import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.DuplicateFiles;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.EnvironmentException.Detail;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task's set-up once, with the network and the package managers' settings, and keeps what it
 * fetched. It sees only what an agent will see.
 *
 * @param withLogins whether those settings keep the user's logins
 */
record DependencyFetcher(
    SetupRunner runner,
    InstalledToolchain installed,
    TaskContent content,
    SetupCommand setup,
    boolean withLogins) {

  private static final String WORKSPACE = "workspace";
  private static final String DOWNLOADS = "downloads";
  private static final String BUILD_CACHE = "cache";

  /** Returns the toolchain with the dependencies, which are fetched unless they are cached. */
  InstalledToolchain install(CacheFolder cache) throws IOException {
    FileTree inputs = filesOf("inputs", setup.inputs());
    FileTree deciding = setup.sharedBy() == null ? inputs : filesOf("shared_by", setup.sharedBy());
    boolean shared = setup.inputs() != null || setup.sharedBy() != null;
    Toolchain toolchain = installed.toolchain();
    String owner = (shared ? toolchain.name() : content.task().folderName()) + "-";
    String tools =
        (shared || hasBuild() ? toolchain.fingerprint() : toolchain.packages().specs())
            + installed.imageKey();
    String name = owner + Blake3.key(deciding.hash(), cacheKey(setup), tools);
    Path entry =
        cache.once(
            CacheFolder.Category.SETUP,
            name,
            made -> {
              fetch(inputs, made);
              DuplicateFiles.link(made, DuplicateFiles.recentEntries(made, owner));
            });

    List<Mount> folders = new ArrayList<>();
    Map<String, FileData> files = new HashMap<>();
    for (String output : setup.outputs()) {
      Path path = entry.resolve(WORKSPACE).resolve(output);
      if (Files.isDirectory(path)) {
        folders.add(new Mount.Throwaway(path, Sandbox.WORKSPACE + "/" + output));
      } else {
        files.put(output, FileData.read(path));
      }
    }
    Mount downloads = new Mount.Throwaway(entry.resolve(DOWNLOADS), InstalledToolchain.DOWNLOADS);
    InstalledToolchain fetched = installed.withDependencies(downloads, folders, FileTree.of(files));
    Mount built = new Mount.Throwaway(entry.resolve(BUILD_CACHE), InstalledToolchain.CACHE);
    return hasBuild() ? fetched.with(fetched.version(), built) : fetched;
  }

  /** Then the set-up may build the dependencies too, and the task's build starts from that. */
  private boolean hasBuild() {
    return content.task().environment() instanceof EnvironmentSpec.WithToolchain spec
        && spec.build() != null;
  }

  /** Not the record's toString, because a renamed class would make every user download again. */
  static String cacheKey(SetupCommand setup) {
    Object inputs = setup.sharedBy() == null ? setup.inputs() : "any";
    return "Setup[command=%s, inputs=%s, outputs=%s]"
        .formatted(setup.command(), inputs, setup.outputs());
  }

  private FileTree filesOf(String key, @Nullable List<String> named) {
    FileTree visible = content.visible();
    if (named == null) {
      return visible;
    }
    Map<String, FileData> files = new HashMap<>();
    for (String path : named) {
      FileData file = visible.files().get(path);
      if (file == null) {
        throw new EnvironmentException(
            FailureKind.SETUP_FAILED,
            "setup.%s of %s has %s, which is not a file that an agent gets. %s"
                .formatted(key, content.task().id(), path, Wording.suggest(path, visible.paths())));
      }
      files.put(path, file);
    }
    return FileTree.of(files);
  }

  private void fetch(FileTree inputs, Path entry) throws IOException {
    String id = content.task().id();
    String shown = Wording.shorten(Wording.oneLine(ShellQuoting.join(setup.command())), 100);
    String what = "The set-up of %s, `%s`,".formatted(id, shown);
    runner.host().notices().info("Fetching the dependencies of " + id + " (first use only)");
    Path workspace = entry.resolve(WORKSPACE);
    (setup.inputs() == null ? inputs.with(content.gitFolder()) : inputs).writeTo(workspace);
    Path folder = Files.createDirectory(entry.resolve(DOWNLOADS));
    Mount downloads = new Mount.Bind(folder, InstalledToolchain.DOWNLOADS, true);
    InstalledToolchain writing =
        (hasBuild() ? installed.writingCacheTo(entry.resolve(BUILD_CACHE)) : installed)
            .withDependencies(downloads, List.of(), FileTree.EMPTY);
    Toolchain.Online online = installed.toolchain().online();
    try (TempFolders.Folder copies = runner.host().scratch().folder("settings")) {
      var settings =
          new RegistrySettings(runner.host().environment(), online, withLogins, copies.path());
      SandboxSpec spec =
          SandboxSpec.sealed(workspace, writing.mounts(), runner.limits())
              .withNetwork()
              .with(settings.mounts());
      Function<Sandbox, Invocation> command =
          sandbox ->
              writing
                  .invocation(sandbox, setup.command(), SetupRunner.TIMEOUT)
                  .withVariables(writing.expand(online.variables(), sandbox))
                  .withVariables(settings.variables());
      try {
        runner.run(spec, command, FailureKind.SETUP_FAILED, what);
      } catch (EnvironmentException e) {
        throw settings.explain(e);
      }
      checkOutputs(workspace, what);
      keepOnlyOutputs(workspace, "");
      settings.logins().removeFrom(entry);
    }
  }

  private void checkOutputs(Path workspace, String what) {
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

  private void keepOnlyOutputs(Path folder, String prefix) throws IOException {
    FileOps.unlock(folder);
    for (Path child : FileOps.children(folder)) {
      String path = prefix + FileOps.name(child);
      if (setup.outputs().contains(path)) {
        continue;
      }
      if (setup.outputs().stream().anyMatch(output -> output.startsWith(path + "/"))) {
        keepOnlyOutputs(child, path + "/");
      } else {
        FileOps.delete(child);
      }
    }
  }
}
