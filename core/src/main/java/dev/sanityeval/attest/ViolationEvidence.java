package dev.sanityeval.attest;

import dev.sanityeval.grade.IntegrityReport;
import dev.sanityeval.grade.Workspace;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.Json;
import dev.sanityeval.task.TaskContent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Holds a recorded integrity violation against its task. No test ran then and the workspace is
 * gone, so its evidence is all that there is to check.
 */
final class ViolationEvidence {
  static final String FILE = "integrity.json";

  private ViolationEvidence() {}

  /** Why the evidence does not bear the violation out, if it does not. */
  static Optional<String> objection(Path run, Claim claim, TaskContent content) throws IOException {
    if (!claim.isOfNothingEarned()) {
      return Optional.of("a violation has no tests and scores 0");
    }
    Optional<byte[]> json =
        Workspace.ofUser(run).look(claim.planned().folder() + "/" + FILE)
                instanceof Workspace.Regular file
            ? Untrusted.bytes(file.path())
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
        .filter(file -> !isViolation(file, content))
        .findFirst()
        .map(file -> FILE + " shows no change to a protected file in " + file.path());
  }

  private static boolean isViolation(IntegrityReport.ChangedFile file, TaskContent content) {
    FileData original = content.protectedFiles().files().get(file.path());
    return original != null
        && file.expectedHash().equals(Blake3.of(original.bytes()))
        && !file.expectedHash().equals(file.actualHash());
  }
}
