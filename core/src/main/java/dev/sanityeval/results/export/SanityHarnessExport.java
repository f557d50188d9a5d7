package dev.sanityeval.results.export;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.results.report.Submission;
import dev.sanityeval.results.sanityharness.SanityHarnessConverter;
import dev.sanityeval.support.errors.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Writes each run as SanityHarness's three files. */
final class SanityHarnessExport {
  private SanityHarnessExport() {}

  static void write(List<RunRecord> runs, ExportDestination destination, CommandContext context)
      throws IOException {
    SanityHarnessConverter converter = new SanityHarnessConverter(runs, context.catalog());
    Notices notices = context.notices();
    for (RunRecord run : runs) {
      Path folder = destination.folderFor(run);
      Map<String, String> files = converter.files(run);
      for (Map.Entry<String, String> file : files.entrySet()) {
        destination.add(folder.resolve(file.getKey()), PlainValues.json(file.getValue()));
      }
      if (!files.containsKey(Submission.FILE)) {
        destination.requireAbsent(folder.resolve(Submission.FILE));
        notices.warn(run.name() + ": an incomplete run gets no " + Submission.FILE + ".");
      }
      if (run.config().mock()) {
        notices.warn(
            run.name() + ": a script stood in for the model, which this format cannot say.");
      }
    }
  }
}
