package dev.sanityeval.cli;

import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.results.attest.ReportWriter;
import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.results.compare.Comparison;
import dev.sanityeval.results.compare.ComparisonText;
import dev.sanityeval.results.html.HtmlReport;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sanity compare}. */
@Command(
    name = "compare",
    description =
        "Compare agents on the tasks that they share, and say whether a difference is significant.",
    footer = {
      "  sanity compare eval-results/*-claude eval-results/*-codex",
      "  sanity compare run-a run-b -o comparison.html"
    })
final class CompareCommand implements CliCommand {
  @Mixin ResultFolders folders;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also write it there: a page for .html, Markdown for .md, else JSON.")
  @Nullable Path output;

  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {

    List<AgentResults> agents = folders.read(context.environment(), terminal);
    if (agents.size() < 2) {
      throw new InputException(
          folders.typed.getFirst()
              + ": holds one agent. Name a second folder, or use `sanity show`.");
    }
    Comparison comparison = Comparison.of(agents);
    if (output != null) {
      String name = output.toString().toLowerCase(Locale.ROOT);
      ReportWriter.write(
          output,
          name.matches(".*\\.html?")
              ? HtmlReport.of(agents)
              : name.endsWith(".md")
                  ? new ComparisonText(comparison).markdown()
                  : Json.pretty(comparison));
    }
    json.print(terminal, comparison, () -> SummaryView.printComparison(comparison, terminal));
    return ExitCode.DONE;
  }
}
