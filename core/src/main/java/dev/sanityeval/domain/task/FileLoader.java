package dev.sanityeval.domain.task;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Loads a task that lists its files, or that has its own container. */
final class FileLoader {
  private static final long MAX_BYTES = 64L << 20;

  private final Task task;
  private final Map<String, FileData> all = new HashMap<>();
  private long bytes;

  FileLoader(Task task) {
    this.task = task;
  }

  TaskContent load() throws IOException {
    read("task.toml");
    return task.workspace() instanceof WorkspaceSpec.Listed files
        ? loadListed(files)
        : loadContainer();
  }

  /** The files that the task's hash covers. */
  FileTree sources() throws IOException {
    var _ = load();
    return FileTree.of(all);
  }

  private TaskContent loadListed(WorkspaceSpec.Listed files) throws IOException {
    FileTree stubs = listed(files.stub());
    FileTree tests = listed(files.test());
    FileTree hidden = listed(files.hiddenTest());
    FileTree support = listed(files.support());
    FileData readme = stubs.with(tests).with(support).files().get(TaskContent.README);
    if (readme == null) {
      readme = readme();
      support = support.with(FileTree.of(Map.of(TaskContent.README, readme)));
    }
    UnaryOperator<String> naming = path -> stubs.has(path) ? path : TaskContent.workspaceName(path);
    FileTree reference = below(TaskContent.SOLUTION, naming);
    for (String path : reference.paths()) {
      if (tests.with(hidden).with(support).clashesWith(path)) {
        throw new InputException(
            "%s: solution/%s replaces a file that no agent may change. List it under files.stub."
                .formatted(task.id(), path));
      }
    }
    SortedMap<String, FileTree> wrong = wrong(naming);
    return new TaskContent(
        task,
        readme,
        stubs,
        tests,
        hidden,
        support,
        FileTree.EMPTY,
        reference,
        wrong,
        FileTree.of(all).hash());
  }

  private TaskContent loadContainer() throws IOException {
    UnaryOperator<String> naming = UnaryOperator.identity();
    FileData readme = readme();
    FileTree tests = below(GradingSpec.Reward.TESTS, naming);
    FileTree buildContext = below(EnvironmentSpec.OwnContainer.FOLDER, naming);
    FileTree reference = below(TaskContent.SOLUTION, naming);
    SortedMap<String, FileTree> wrong = wrong(naming);
    FileTree none = FileTree.EMPTY;
    return new TaskContent(
        task,
        readme,
        none,
        none,
        tests,
        none,
        buildContext,
        reference,
        wrong,
        FileTree.of(all).hash());
  }

  private FileData readme() throws IOException {
    return Files.exists(task.folder().resolve(TaskContent.README))
        ? read(TaskContent.README)
        : TaskContent.readmeOf(task);
  }

  private SortedMap<String, FileTree> wrong(UnaryOperator<String> naming) throws IOException {
    SortedMap<String, FileTree> wrong = new TreeMap<>();
    for (Path folder : FileOps.children(task.folder().resolve(TaskContent.WRONG))) {
      if (Files.isDirectory(folder)) {
        wrong.put(
            FileOps.name(folder), below(TaskContent.WRONG + FileOps.name(folder) + "/", naming));
      } else {
        FileData file = read(TaskContent.WRONG + FileOps.name(folder));
        WrongSolutionPatch.nameOf(folder)
            .ifPresent(name -> wrong.put(name, patched(name, file, naming)));
      }
    }
    return wrong;
  }

  /** The hash covers the folder that the patch stands for, in place of the patch. */
  private FileTree patched(String name, FileData patch, UnaryOperator<String> naming) {
    all.remove(TaskContent.WRONG + name + WrongSolutionPatch.SUFFIX);
    Map<String, FileData> files = new HashMap<>();
    WrongSolutionPatch.apply(task, name, patch, all)
        .files()
        .forEach((path, data) -> {
          all.put(TaskContent.WRONG + name + "/" + path, data);
          files.put(naming.apply(path), data);
        });
    return FileTree.of(files);
  }

  private FileTree listed(List<String> paths) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    for (String path : paths) {
      files.put(TaskContent.workspaceName(path), read(path));
    }
    return FileTree.of(files);
  }

  private FileTree below(String folder, UnaryOperator<String> naming) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    Path root = task.folder().resolve(folder);
    if (Files.isDirectory(root)) {
      for (String path : FileOps.leaves(root.toRealPath()).keySet()) {
        files.put(naming.apply(path), read(folder + path));
      }
    }
    return FileTree.of(files);
  }

  private FileData read(String path) throws IOException {
    Path file = task.folder().resolve(path);
    if (!Files.isRegularFile(file) || !file.toRealPath().startsWith(task.folder().toRealPath())) {
      throw new InputException(
          "%s: %s is not a regular file in the task's folder. Replace it with one."
              .formatted(task.id(), path));
    }
    bytes += Files.size(file);
    if (bytes > MAX_BYTES) {
      throw new InputException(task.id() + ": its files are larger than the limit of 64 MiB.");
    }
    FileData data = FileData.read(file);
    all.put(path, data);
    return data;
  }
}
