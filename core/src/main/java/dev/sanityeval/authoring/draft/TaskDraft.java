package dev.sanityeval.authoring.draft;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.task.SharedFiles;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskCatalog;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/**
 * A task folder that is being written. No command sees it until {@link #keep} moves it into place
 * in one step. Otherwise it is deleted on close or, after a crash, by the next draft in that
 * folder.
 */
public final class TaskDraft implements AutoCloseable {
  private final TempFolders scratch;
  private final String id;
  private final Path target;
  private final Path folder;

  private TaskDraft(TempFolders scratch, String id, Path target) throws IOException {
    this.scratch = scratch;
    this.id = id;
    this.target = target;
    this.folder = Files.createDirectories(scratch.root().resolve("tasks").resolve(id));
  }

  /**
   * @param tasksDir where the task is to go; made if need be
   * @throws InputException if a name is invalid, or the task exists
   */
  public static TaskDraft in(Path tasksDir, String language, String slug) throws IOException {
    for (String name : List.of(language, slug)) {
      if (!Task.isName(name)) {
        throw new InputException(
            "\"%s\" cannot name a task. Rename it, in up to 100 letters, digits and . _ + -"
                .formatted(name));
      }
    }
    String id = language + "/" + slug;
    Path target = tasksDir.resolve(id);
    if (Files.exists(target, NOFOLLOW_LINKS)) {
      throw new InputException(target + ": exists already. Delete it, or choose another folder.");
    }
    return new TaskDraft(TempFolders.in(Files.createDirectories(tasksDir)), id, target);
  }

  public static boolean exists(Path tasksDir, String id) {
    return Files.exists(tasksDir.resolve(id).resolve("task.toml"));
  }

  /** The name to store a listed or solution file under, so that it has this one in a workspace. */
  public static String storedName(String workspaceName) {
    return TaskContent.workspaceName(workspaceName).equals(workspaceName)
        ? workspaceName
        : workspaceName + ".txt";
  }

  /** Loads what has been written, so that it can be checked before it is kept. */
  public TaskContent load() {
    return load(new SharedFiles(scratch.root()));
  }

  /** The same, for a task that has ids in place of folders. */
  public TaskContent load(SharedFiles shared) {
    TaskCatalog catalog = TaskCatalog.load(scratch.root().resolve("tasks"), _ -> id, shared);
    return TaskContent.load(catalog.tasks().getFirst());
  }

  /**
   * @throws InputException if the path leaves the task's folder, or passes through a link
   */
  public void write(String path, FileData data) throws IOException {
    data.writeTo(place(path));
  }

  /** Writes files and links into a folder of the task. */
  public void write(String within, FileTree files) throws IOException {
    Files.createDirectories(place(within));
    for (Map.Entry<String, FileData> file : files.files().entrySet()) {
      if (file.getValue().isLink()) {
        link(within, file.getKey(), file.getValue().text());
      } else {
        write(Path.of(within, file.getKey()).toString(), file.getValue());
      }
    }
  }

  /** Writes task.toml. */
  public void describe(TomlWriter toml) throws IOException {
    write("task.toml", FileData.of(toml.toString()));
  }

  /** Makes a link that stays below {@code within}, whatever other links are made later. */
  void link(String within, String path, String pointsTo) throws IOException {
    if (!FileData.staysInside(SourceFolder.inside(path).toString(), pointsTo)) {
      throw new InputException(
          "%s: is a link to %s, which may lie outside the task. Replace it with a copy of its target."
              .formatted(path, pointsTo));
    }
    Path link = place(Path.of(within).resolve(path).toString());
    Files.createDirectories(requireNonNull(link.getParent()));
    Files.createSymbolicLink(link, Path.of(pointsTo));
  }

  private Path place(String path) {
    Path place = folder;
    for (Path name : SourceFolder.inside(path)) {
      place = place.resolve(name);
      if (Files.isSymbolicLink(place)) {
        throw new InputException(
            path + ": passes through a link. Give the file a path of its own.");
      }
    }
    return place;
  }

  public void keep() throws IOException {
    Files.createDirectories(requireNonNull(target.getParent()));
    Files.move(folder, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
