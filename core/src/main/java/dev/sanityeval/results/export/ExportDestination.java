package dev.sanityeval.results.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.attest.ReportWriter;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Where an export goes. Its files take their names only once all of them are written, so an export
 * that fails leaves what was there.
 */
final class ExportDestination implements AutoCloseable {
  private static final String DRAFT = ".partial";

  private final Path source;
  private final Path output;
  private final ProcessEnvironment environment;
  private final Map<Path, Path> drafts = new LinkedHashMap<>();
  private final Map<Path, List<Path>> earlierDrafts = new HashMap<>();
  private final Deque<Path> madeFolders = new ArrayDeque<>();

  /**
   * @param source the folder that is exported
   * @throws InputException if the output lies in a run's folder
   */
  ExportDestination(Path source, Path output, ProcessEnvironment environment) {
    this.source = FileOps.real(source);
    this.output = output;
    this.environment = environment;
    refuseInsideRun(output);
  }

  /** As the user named it. */
  Path path() {
    return output;
  }

  /** Whether a plan is exported, and not a single run. */
  boolean isOfPlan() {
    return RunStore.isPlan(source);
  }

  /** Where a run's files go, in a format that writes a folder. */
  Path folderFor(RunRecord run) {
    return isOfPlan() ? output.resolve(run.name()) : output;
  }

  /**
   * @param file the output itself, or a path below it
   * @throws InputException if anything but a regular file is in its way
   */
  void add(Path file, String text) throws IOException {
    refuseInsideRun(file);
    if (Files.isDirectory(file)) {
      throw refusal(file, "is a folder, and a file is to be written. Name a file.");
    }
    if (Files.exists(file, NOFOLLOW_LINKS) && !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw refusal(file, "is a link, a pipe or a device. Name a regular file.");
    }
    try {
      makeFolder(requireNonNull(file.getParent()));
      Path draft = Files.createFile(newDraft(file));
      drafts.put(file, draft);
      Files.write(draft, text.getBytes(UTF_8));
      DurableFiles.sync(draft);
    } catch (AccessDeniedException _) {
      throw refusal(file, "cannot be written: permission denied. Choose another place.");
    }
  }

  /** Deletes the drafts of this file that a killed export left. */
  private Path newDraft(Path file) throws IOException {
    Path folder = requireNonNull(file.getParent());
    String start = "." + Blake3.key(FileOps.name(file)) + ".";
    if (!earlierDrafts.containsKey(folder)) {
      earlierDrafts.put(
          folder,
          FileOps.children(folder).stream()
              .filter(path -> FileOps.name(path).endsWith(DRAFT))
              .toList());
    }
    for (Path draft : requireNonNull(earlierDrafts.get(folder))) {
      if (FileOps.name(draft).startsWith(start)) {
        Files.deleteIfExists(draft);
      }
    }
    return folder.resolve(start + UUID.randomUUID() + DRAFT);
  }

  /** For a file that this export does not have, and that would be taken for a part of it. */
  void requireAbsent(Path file) {
    if (Files.exists(file, NOFOLLOW_LINKS)) {
      throw refusal(file, "would not belong with this export. Remove it, or name a new folder.");
    }
  }

  /**
   * @return the files
   */
  List<Path> finish(Notices notices) throws IOException {
    for (Map.Entry<Path, Path> draft : drafts.entrySet()) {
      boolean replaces = Files.exists(draft.getKey(), NOFOLLOW_LINKS);
      Files.move(draft.getValue(), draft.getKey(), StandardCopyOption.ATOMIC_MOVE);
      if (replaces) {
        notices.warn("replaced the existing " + environment.show(draft.getKey()));
      }
    }
    madeFolders.clear();
    return List.copyOf(drafts.keySet());
  }

  private void makeFolder(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    if (Files.exists(folder, NOFOLLOW_LINKS)) {
      throw refusal(folder, "is not a folder, and one is needed there. Choose another place.");
    }
    makeFolder(requireNonNull(folder.getParent()));
    madeFolders.push(Files.createDirectory(folder));
  }

  private void refuseInsideRun(Path path) {
    for (Path at = FileOps.real(path); at != null; at = at.getParent()) {
      boolean ownPlan = at.equals(source.getParent()) && RunStore.isPlan(at);
      if (at.equals(source) || ownPlan || ReportWriter.belongsToPlan(at) || isRun(at)) {
        throw refusal(
            path,
            "lies in a run's folder, which an export never changes. Choose a path outside it.");
      }
    }
  }

  /** Ours or SanityHarness's. */
  private static boolean isRun(Path folder) {
    return Files.exists(folder.resolve(RunConfig.FILE))
        && (Files.exists(folder.resolve(Journal.FILE))
            || Files.exists(folder.resolve(RunStore.ATTESTATION_FILE)));
  }

  private InputException refusal(Path path, String why) {
    return new InputException("-o: " + environment.show(path) + " " + why);
  }

  @Override
  public void close() throws IOException {
    for (Path draft : drafts.values()) {
      Files.deleteIfExists(draft);
    }
    for (Path folder : madeFolders) {
      if (FileOps.children(folder).isEmpty()) {
        Files.delete(folder);
      }
    }
  }
}
