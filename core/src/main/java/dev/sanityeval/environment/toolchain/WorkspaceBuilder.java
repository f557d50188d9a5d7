package dev.sanityeval.environment.toolchain;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.task.BuildCommand;
import dev.sanityeval.domain.task.GitHistory;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.DuplicateFiles;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a task's build once, with no network, and keeps the build cache and the outputs. It sees
 * only what an agent will see, so nothing of a solution gets into them.
 */
record WorkspaceBuilder(
    SetupRunner runner, InstalledToolchain installed, TaskContent content, BuildCommand build) {

  private static final String CACHE = "cache";
  private static final String OUTPUTS = "outputs";

  /** Returns the toolchain with the task's warm cache, which is built unless it is cached. */
  InstalledToolchain install(CacheFolder cache) throws IOException {
    String owner = "build-" + installed.toolchain().name() + "-";
    String key =
        Blake3.key(
            content.visible().hash(),
            content.gitFolder().hash(),
            build.command() + " " + build.outputs().texts(),
            installed.toolchain().fingerprint() + installed.imageKey() + installed.downloads());
    Path entry = cache.once(CacheFolder.Category.WARM, owner + key, made -> run(made, owner));

    Map<String, FileData> files = new HashMap<>(installed.files().files());
    for (var file : FileOps.filesBelow(entry.resolve(OUTPUTS)).entrySet()) {
      files.put(file.getKey(), FileData.read(file.getValue()));
    }
    Mount warm = new Mount.Throwaway(entry.resolve(CACHE), InstalledToolchain.CACHE);
    return installed
        .with(installed.version(), warm)
        .withDependencies(installed.downloads(), installed.outputs(), FileTree.of(files));
  }

  private void run(Path entry, String owner) throws IOException {
    String id = content.task().id();
    runner.host().notices().detail("Building the workspace of " + id + " (first use only)");
    InstalledToolchain writing = installed.writingCacheTo(entry.resolve(CACHE));
    try (TempFolders.Folder workspace = runner.host().scratch().folder("build")) {
      FileTree given = installed.files().with(content.visible()).with(content.gitFolder());
      given.writeTo(workspace.path());
      BuildTimes.apply(workspace.path(), given, content, FileTree.EMPTY);
      runner.run(
          SandboxSpec.sealed(workspace.path(), writing.mounts(), runner.limits()),
          sandbox -> writing.invocation(sandbox, build.command(), SetupRunner.TIMEOUT),
          FailureKind.SETUP_FAILED,
          "The build of " + id);
      keepOutputs(workspace.path(), given, Files.createDirectory(entry.resolve(OUTPUTS)));
    }
    List<Path> others = new ArrayList<>(DuplicateFiles.recentEntries(entry, owner));
    if (installed.cache() instanceof Mount.Throwaway seed) {
      others.addFirst(requireNonNull(seed.source().getParent()));
    }
    DuplicateFiles.link(entry, others);
  }

  private void keepOutputs(Path workspace, FileTree given, Path kept) throws IOException {
    if (build.outputs().texts().isEmpty()) {
      return;
    }
    long bytes = 0;
    int count = 0;
    for (var file : FileOps.filesBelow(workspace).entrySet()) {
      String path = file.getKey();
      if (build.outputs().matches(path)
          && FileOps.isPlain(path)
          && !given.clashesWith(path)
          && !path.startsWith(GitHistory.FOLDER + "/")
          && Files.isRegularFile(file.getValue(), NOFOLLOW_LINKS)) {
        bytes += Files.size(file.getValue());
        if (bytes > TaskContent.MAX_TREE_BYTES || ++count > TaskContent.MAX_TREE_FILES) {
          throw new EnvironmentException(
              FailureKind.SETUP_FAILED,
              "build.outputs of %s are over the limit of 50,000 files or 256 MiB. List fewer."
                  .formatted(content.task().id()));
        }
        FileData.read(file.getValue()).writeTo(kept.resolve(path));
      }
    }
  }
}
