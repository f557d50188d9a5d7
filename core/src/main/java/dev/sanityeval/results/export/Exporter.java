package dev.sanityeval.results.export;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.InputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Exports a run, or each run of a plan. */
public final class Exporter {
  private Exporter() {}

  /**
   * @return the files that were written
   * @throws InputException if the run cannot be read or the output not be used; nothing is then
   *     written
   */
  public static List<Path> export(
      CommandContext context, Path folder, ExportFormat format, Path output) throws IOException {
    List<ExportedRun> runs = new RunReader(context.environment(), context.notices()).read(folder);
    try (ExportDestination destination =
        new ExportDestination(folder, output, context.environment())) {
      switch (format) {
        case JUNIT -> destination.add(output, JunitXmlExport.of(runs));
        case CSV -> destination.add(output, CsvExport.of(runs));
        case ATIF -> AtifExport.export(runs, destination, context.notices());
        case SANITYHARNESS ->
            SanityHarnessExport.export(
                runs, ExportedTasks.find(runs, context.catalog()), destination, context.notices());
      }
      return destination.finish(context.notices());
    }
  }
}
