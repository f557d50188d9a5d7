package dev.sanityeval.authoring.draft;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * A task folder that is being written. It lies out of every command's sight until {@link #keep}
 * moves it into place in one step, and is otherwise deleted: on close or, after a crash, by the
 * next draft in that folder.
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
   * @throws InputException if the names will not do, or the task exists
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

  /** The name under which a listed file or a solution's is stored, to be this in a workspace. */
  public static String storedName(String workspaceName) {
    return TaskContent.workspaceName(workspaceName).equals(workspaceName)
        ? workspaceName
        : workspaceName + ".txt";
  }

  public String id() {
    return id;
  }

  /** A tasks folder that holds this task alone, so that it can be checked before it is kept. */
  public Path tasksDir() {
    return scratch.root().resolve("tasks");
  }

  /** The task's folder until it is kept. */
  public Path folder() {
    return folder;
  }

  /**
   * @throws InputException if the path leaves the task's folder, or passes through a link
   */
  public void write(String path, FileData data) throws IOException {
    data.writeTo(place(path));
  }

  /** Writes task.toml. */
  public void describe(TomlWriter toml) throws IOException {
    write("task.toml", FileData.of(toml.toString()));
  }

  /**
   * Makes a link, which must stay below {@code within} whatever other links are made later.
   *
   * @param within a folder of the task, or empty for the task's own
   * @param path relative to that folder
   */
  public void link(String within, String path, String pointsTo) throws IOException {
    if (!FileData.staysInside(SourceFolder.inside(path).toString(), pointsTo)) {
      throw new InputException(
          "%s: is a link to %s, which may lie outside the task. Put what it stands for in its place."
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
        throw new InputException(path + ": lies behind a link. Give the file a path of its own.");
      }
    }
    return place;
  }

  /**
   * @return the task's folder
   */
  public Path keep() throws IOException {
    Files.createDirectories(requireNonNull(target.getParent()));
    return Files.move(folder, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
