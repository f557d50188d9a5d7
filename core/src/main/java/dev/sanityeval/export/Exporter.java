package dev.sanityeval.export;

import dev.sanityeval.problem.InputException;
import dev.sanityeval.run.Context;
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
  public static List<Path> export(Context context, Path folder, Format format, Path output)
      throws IOException {
    List<Run> runs = new RunReader(context.environment(), context.notices()).read(folder);
    try (Destination destination = new Destination(folder, output, context.environment())) {
      switch (format) {
        case JUNIT -> destination.add(output, JunitXml.of(runs));
        case CSV -> destination.add(output, Csv.of(runs));
        case ATIF -> Trajectory.export(runs, destination, context.notices());
        case SANITYHARNESS ->
            HarnessExport.export(
                runs, TasksAtHand.find(runs, context.catalog()), destination, context.notices());
      }
      return destination.finish(context.notices());
    }
  }
}
