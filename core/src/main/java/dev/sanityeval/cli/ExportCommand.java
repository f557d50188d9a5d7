package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.config.Environment;
import dev.sanityeval.export.Exporter;
import dev.sanityeval.export.Format;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Context;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity export}. */
@Command(
    name = "export",
    description = "Write a run's results in another tool's format.",
    footer = {
      "",
      "Examples:",
      "  sanity export DIR --format junit -o junit.xml",
      "  sanity export DIR --format atif -o trajectories"
    })
final class ExportCommand implements Action {
  @Parameters(paramLabel = "DIR", description = "A run's folder, or the parent of a plan's runs.")
  String folder;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      required = true,
      completionCandidates = Formats.class,
      description = "One of: ${COMPLETION-CANDIDATES}.")
  @Nullable String format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "PATH",
      required = true,
      description = "A file for junit and csv, else a folder. It must lie outside DIR.")
  @Nullable String output;

  static final class Formats implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Format.names().iterator();
    }
  }

  @Override
  public int run(Context context, Terminal terminal, Problems problems) throws IOException {
    if (format != null && Format.named(format).isEmpty()) {
      problems.add(
          "--format",
          "unknown format \"" + format + "\". " + Wording.suggest(format, Format.names()));
    }
    if (output != null && (output.isEmpty() || output.equals("-"))) {
      problems.add("-o", "an export does not go to stdout. Name a file or a folder.");
    }
    return Action.super.run(context, terminal, problems);
  }

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    Exporter.export(
            context,
            environment.path(folder),
            Format.named(requireNonNull(format)).orElseThrow(),
            environment.path(requireNonNull(output)))
        .forEach(file -> terminal.print(environment.show(file)));
    return ExitCode.DONE;
  }
}
