package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sanityeval.domain.task.ReportFilePattern;
import dev.sanityeval.grading.workspace.WorkspaceReader;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files below a folder in which a test command writes JUnit XML. The solution could write them
 * too, so they are read as untrusted.
 *
 * @param progress where a runner notes each test as it ends, for a run that does not reach its end
 */
public record ReportFiles(
    Path folder, ReportFilePattern pattern, @Nullable ReportFilePattern progress) {
  /**
   * Empties each report that a tree holds already, so that only what the run writes can count. The
   * file stays, since the runner may need its folder.
   */
  public static FileTree withoutStaleReports(FileTree tree, ReportFilePattern pattern) {
    Map<String, FileData> emptied = new HashMap<>();
    tree.files()
        .forEach((path, file) -> {
          if (pattern.matches(path)
              && (file.isLink() || new String(file.bytes(), ISO_8859_1).contains("<testsuite"))) {
            emptied.put(path, FileData.of(""));
          }
        });
    return emptied.isEmpty() ? tree : tree.with(FileTree.of(emptied));
  }

  /** Hands over each file in the order of the paths, or else refuses the report. */
  void read(TestReport report, Consumer<byte[]> reader) {
    try {
      long bytes = 0;
      for (var file : find(report).entrySet()) {
        bytes += file.getValue().size();
        if (bytes > ReportLimits.MAX_REPORT_BYTES) {
          report.refuse(ReportLimits.filesTooLarge(file.getKey()));
          return;
        }
        reader.accept(file.getValue().read().bytes());
      }
    } catch (IOException e) {
      report.refuse("the report cannot be read: " + Wording.describe(e));
    }
  }

  private Map<String, WorkspaceReader.Regular> find(TestReport report) throws IOException {
    Map<String, WorkspaceReader.Regular> found = new LinkedHashMap<>();
    WorkspaceReader files = WorkspaceReader.leftByAgent(folder);
    if (files.look(pattern.text()) instanceof WorkspaceReader.Regular file) {
      return Map.of(pattern.text(), file);
    }
    boolean sawAll =
        !pattern.hasWildcard()
            || files.walk((path, entry) -> {
              if (entry instanceof WorkspaceReader.Regular file && pattern.matches(path)) {
                found.put(path, file);
              }
              return pattern.mayMatchBelow(path);
            });
    if (!sawAll) {
      report.refuse(
          "the search for %s met more than the limit of 100,000 files".formatted(pattern.text()));
    }
    return found;
  }
}
