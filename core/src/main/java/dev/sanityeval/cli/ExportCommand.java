package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.results.export.ExportFormat;
import dev.sanityeval.results.export.Exporter;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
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
      "  sanity export DIR --format junit -o junit.xml",
      "  sanity export DIR --format atif -o trajectories"
    })
final class ExportCommand implements CliCommand {
  @Parameters(paramLabel = "DIR", description = "A run's folder, or the parent of a plan's runs.")
  Path folder;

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
      description = "A file for junit and csv, else a folder. It must be outside DIR.")
  @Nullable String output;

  static final class Formats implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return ExportFormat.names().iterator();
    }
  }

  @Override
  public int run(CommandContext context, Terminal terminal, Problems problems) throws IOException {
    if (format != null && ExportFormat.named(format).isEmpty()) {
      problems.add("--format", Cli.unknown("format", format, ExportFormat.names()));
    }
    if (output != null && (output.isEmpty() || output.equals("-"))) {
      problems.add("-o", "an export does not go to stdout. Name a file or a folder.");
    }
    return CliCommand.super.run(context, terminal, problems);
  }

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    ProcessEnvironment environment = context.environment();
    ExportFormat chosen = ExportFormat.named(requireNonNull(format)).orElseThrow();
    Exporter.export(context, folder, chosen, environment.path(requireNonNull(output)))
        .forEach(file -> terminal.print(environment.show(file)));
    return ExitCode.DONE;
  }
}
