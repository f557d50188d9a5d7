package dev.sanityeval.domain.task;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Loads a task whose workspace is a whole tree. No link is followed, and no name is changed. */
final class TreeLoader {
  private final Task task;
  private final WorkspaceSpec.Tree rules;
  private final Map<String, FileData> all = new HashMap<>();
  private long bytes;

  TreeLoader(Task task, WorkspaceSpec.Tree rules) {
    this.task = task;
    this.rules = rules;
  }

  TaskContent load() throws IOException {
    own("task.toml");
    FileData readme =
        Files.exists(task.folder().resolve(TaskContent.README), NOFOLLOW_LINKS)
            ? own(TaskContent.README)
            : TaskContent.readmeOf(task);
    FileTree workspace = below(WorkspaceSpec.Tree.WORKSPACE + "/");
    FileTree tests = workspace.without(path -> !rules.protectedFiles().matches(path));
    FileTree hidden = below(WorkspaceSpec.Tree.HIDDEN + "/");
    FileTree reference = patch(TaskContent.SOLUTION, below(TaskContent.SOLUTION), workspace);
    SortedMap<String, FileTree> wrong = new TreeMap<>();
    for (Path folder : FileOps.children(task.folder().resolve(TaskContent.WRONG))) {
      if (Files.isDirectory(folder)) {
        String path = TaskContent.WRONG + FileOps.name(folder) + "/";
        wrong.put(FileOps.name(folder), patch(path, below(path), workspace));
      } else if (WrongSolutionPatch.nameOf(folder).isPresent()) {
        String name = WrongSolutionPatch.nameOf(folder).orElseThrow();
        wrong.put(name, patch(TaskContent.WRONG + name + "/", patched(name), workspace));
      }
    }
    FileTree everything = FileTree.of(all);
    String kinds = String.join("\n", new TreePatch(everything, new TreeSet<>()).lines());
    return new TaskContent(
        task,
        readme,
        workspace.without(tests::has),
        tests,
        hidden,
        FileTree.EMPTY,
        FileTree.EMPTY,
        reference,
        wrong,
        Blake3.of(everything.hash() + "\n" + kinds));
  }

  /** The files that the task's hash covers. */
  FileTree sources() throws IOException {
    var _ = load();
    return FileTree.of(all);
  }

  /** The hash covers the folder that the patch stands for, in place of the patch. */
  private FileTree patched(String name) throws IOException {
    String file = TaskContent.WRONG + name + WrongSolutionPatch.SUFFIX;
    FileTree files = WrongSolutionPatch.apply(task, name, own(file), all);
    all.remove(file);
    files.files().forEach((path, data) -> all.put(TaskContent.WRONG + name + "/" + path, data));
    return files;
  }

  /** An author may use real links and modes, which the stored form then has in its list. */
  private FileTree patch(String folder, FileTree written, FileTree workspace) {
    TreePatch listed = TreePatch.read(written, task.id() + ": " + folder);
    NavigableSet<String> deleted = new TreeSet<>();
    for (String path : listed.deleted()) {
      Set<String> gone =
          workspace.has(path)
              ? Set.of(path)
              : workspace.files().subMap(path + "/", path + "0").keySet();
      if (gone.isEmpty()) {
        throw new InputException(
            "%s: %s%s deletes %s, which workspace/ does not have. Take that line out."
                .formatted(task.id(), folder, TreePatch.LIST, path));
      }
      deleted.addAll(gone);
    }
    FileTree files =
        listed
            .files()
            .with(
                written.without(path ->
                    path.equals(TreePatch.LIST)
                        || !requireNonNull(written.files().get(path)).executable()));
    deleted.removeAll(files.paths());
    TreePatch patch = new TreePatch(files, deleted);
    for (String path : patch.paths()) {
      if (!rules.mayChange(path) || !TreePatch.canName(path)) {
        throw new InputException(
            "%s: %s changes %s, which no agent may. See workspace.editable and workspace.protected."
                .formatted(task.id(), folder, path));
      }
    }
    return patch.stored();
  }

  private FileData own(String name) throws IOException {
    Path file = task.folder().resolve(name);
    return regular(
        name, file, Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS));
  }

  private FileTree below(String folder) throws IOException {
    Path root = task.folder().resolve(folder);
    Map<String, FileData> files = new HashMap<>();
    if (!FileOps.real(root).startsWith(FileOps.real(task.folder()))) {
      throw fault(
          folder, "is a link out of the task's folder. Put what it stands for in its place.");
    }
    if (Files.isDirectory(root)) {
      walk(root, folder, "", files);
    }
    return FileTree.of(files);
  }

  private void walk(Path folder, String top, String prefix, Map<String, FileData> files)
      throws IOException {
    for (Path entry : FileOps.children(folder)) {
      String path = prefix + FileOps.name(entry);
      PosixFileAttributes kind =
          Files.readAttributes(entry, PosixFileAttributes.class, NOFOLLOW_LINKS);
      if (FileOps.name(entry).equals(".git")) {
        throw fault(top + path, "would hand the agent the history. Delete it.");
      } else if (!FileOps.isPlain(path)) {
        throw fault(
            top + Wording.shorten(Wording.oneLine(path), 100),
            "is not plain text of up to 512 characters. Rename it.");
      } else if (kind.isDirectory()) {
        walk(entry, top, path + "/", files);
      } else if (kind.isSymbolicLink()) {
        files.put(path, link(top, path, Files.readSymbolicLink(entry).toString()));
      } else {
        files.put(path, regular(top + path, entry, kind));
      }
    }
  }

  private FileData link(String top, String path, String target) {
    if (!FileData.staysInside(path, target)) {
      throw fault(
          top + path,
          "is a link to %s, which may lie outside the workspace. Put what it stands for in its place."
              .formatted(target));
    }
    count(0);
    FileData link = FileData.link(target);
    all.put(top + path, link);
    return link;
  }

  private FileData regular(String path, Path file, PosixFileAttributes kind) throws IOException {
    if (!kind.isRegularFile()) {
      throw fault(path, "is not a regular file. Replace it with one.");
    }
    count(kind.size());
    FileData data =
        new FileData(
            Files.readAllBytes(file),
            kind.permissions().contains(PosixFilePermission.OWNER_EXECUTE));
    all.put(path, data);
    return data;
  }

  private void count(long size) {
    bytes += size;
    if (bytes > TaskContent.MAX_TREE_BYTES || all.size() >= TaskContent.MAX_TREE_FILES) {
      throw new InputException(
          task.id()
              + ": is over the limit of 50,000 files or 256 MiB. Leave dependencies to [setup].");
    }
  }

  private InputException fault(String path, String what) {
    return new InputException(task.id() + ": " + path + " " + what);
  }
}
