package dev.sanityeval.eval.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the tries that a crashed process had begun to pay for, and did not put into the journal.
 */
final class OpenTries {
  /** In a run's folder, with an {@link OpenTryFile} for each such try. No trial has this name. */
  static final String FOLDER = "_tries";

  private OpenTries() {}

  static boolean areIn(Path run) {
    return Files.isDirectory(run.resolve(FOLDER), NOFOLLOW_LINKS);
  }

  /** Their entries, which belong at the end of the journal. */
  static List<JournalEntry> read(Path run, List<JournalEntry> journal) throws IOException {
    List<JournalEntry> entries = new ArrayList<>();
    for (Path file : areIn(run) ? FileOps.children(run.resolve(FOLDER)) : List.<Path>of()) {
      OpenTryFile.Content content = OpenTryFile.read(file).orElse(null);
      if (content == null) {
        continue;
      }
      if (content.entry().result().settled()) {
        throw Json.damaged(file, "a try that was cut off has no score");
      }
      String id = content.entry().result().id();
      // The crash may have come after the journal had the try, and before the file was deleted.
      if (journal.stream().filter(one -> one.result().id().equals(id)).count() < content.number()) {
        entries.add(content.entry());
      }
    }
    return entries;
  }

  /** Moves them into the journal. No try of this process may be open. */
  static void recover(Path run, Journal journal) throws IOException {
    if (Files.exists(run.resolve(FOLDER), NOFOLLOW_LINKS)) {
      journal.append(read(run, journal.entries()));
      FileOps.delete(run.resolve(FOLDER));
    }
  }
}
