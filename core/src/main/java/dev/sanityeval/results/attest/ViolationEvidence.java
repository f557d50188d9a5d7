package dev.sanityeval.results.attest;

import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.grading.RecordedTrial;
import dev.sanityeval.grading.workspace.IntegrityReport;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Checks a recorded integrity violation against its task. No test ran then and the workspace is
 * gone, so its evidence is all that there is to check.
 */
final class ViolationEvidence {
  static final String FILE = "integrity.json";

  private ViolationEvidence() {}

  /** Why the evidence does not show a violation, if it does not. */
  static Optional<String> problem(RecordedTrial stored, FileTree protectedFiles)
      throws IOException {
    if (!stored.earnedNothing()) {
      return Optional.of("a violation has no tests and scores 0");
    }
    Optional<byte[]> json =
        WorkspaceReader.ofUser(stored.run()).look(stored.planned().folder() + "/" + FILE)
                instanceof WorkspaceReader.Regular file
            ? RunStore.readBytes(file.path())
            : Optional.empty();
    List<IntegrityReport.ChangedFile> changed =
        json.flatMap(bytes ->
                new Problems().attempt(() -> Json.read(FILE, bytes, IntegrityReport.class)))
            .map(IntegrityReport::files)
            .orElse(List.of());
    if (changed.isEmpty()) {
      return Optional.of("the journal has a violation, but no " + FILE + " shows one");
    }
    return changed.stream()
        .filter(file -> !isViolation(file, protectedFiles))
        .findFirst()
        .map(file -> FILE + " shows no change to a protected file in " + file.path());
  }

  private static boolean isViolation(IntegrityReport.ChangedFile file, FileTree protectedFiles) {
    FileData original = protectedFiles.files().get(file.path());
    return original != null
        && file.expectedHash().equals(Blake3.of(original.bytes()))
        && !file.expectedHash().equals(file.actualHash());
  }
}
