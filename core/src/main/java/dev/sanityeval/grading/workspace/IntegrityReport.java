package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.Redactor;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** integrity.json, the evidence for a violation. Its fields are SanityHarness's, and two more. */
public record IntegrityReport(
    int formatVersion, String task, String timestamp, String reason, List<ChangedFile> files) {
  /** One protected file. The artifacts are paths in the trial's folder. */
  public record ChangedFile(
      String path,
      String change,
      boolean expectedExists,
      boolean actualExists,
      String expectedHash,
      @Nullable String actualHash,
      String expectedArtifact,
      @Nullable String actualArtifact,
      String diffArtifact) {}

  /** integrity.json, integrity-files/ and integrity-diff/. */
  public static FileTree files(
      String task, Instant now, List<IntegrityViolation> violations, Redactor redactor) {
    Map<String, FileData> files = new HashMap<>();
    List<ChangedFile> changed = new ArrayList<>();
    for (IntegrityViolation violation : violations) {
      String expectedArtifact = "integrity-files/" + violation.path() + ".expected";
      String actualArtifact = "integrity-files/" + violation.path() + ".actual";
      String diffArtifact = "integrity-diff/" + violation.path() + ".diff";
      FileData actual = violation.actual();
      FileData kept =
          new FileData(actual == null ? new byte[0] : redactor.redact(actual.bytes()), false);
      files.put(expectedArtifact, violation.expected());
      files.put(diffArtifact, FileData.of(diff(violation, kept)));
      if (actual != null) {
        files.put(actualArtifact, kept);
      }
      changed.add(
          new ChangedFile(
              violation.path(),
              violation.change(),
              true,
              violation.exists(),
              Blake3.of(violation.expected().bytes()),
              actual == null ? null : Blake3.of(actual.bytes()),
              expectedArtifact,
              actual == null ? null : actualArtifact,
              diffArtifact));
    }
    String reason = IntegrityViolation.describe(violations);
    var report = new IntegrityReport(Json.FORMAT_VERSION, task, now.toString(), reason, changed);
    files.put("integrity.json", FileData.of(Json.pretty(report)));
    return FileTree.of(files);
  }

  private static String diff(IntegrityViolation violation, FileData actual) {
    String header = "# " + violation.path() + " was " + violation.change() + "\n";
    if (violation.exists() && violation.actual() == null) {
      return header;
    }
    return header + FileDiff.of(violation.path(), violation.expected(), actual);
  }
}
