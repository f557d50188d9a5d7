package dev.sanityeval.cli;

import dev.sanityeval.attest.Outputs;
import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.ComparisonText;
import dev.sanityeval.compare.Contender;
import dev.sanityeval.config.Environment;
import dev.sanityeval.page.Page;
import dev.sanityeval.problem.InputException;
import dev.sanityeval.run.Context;
import dev.sanityeval.storage.Json;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sanity compare}. */
@Command(
    name = "compare",
    description = "Compare agents on the tasks that they share, and say whether a gap is real.",
    footer = {
      "",
      "Examples:",
      "  sanity compare eval-results/*-claude eval-results/*-codex",
      "  sanity compare run-a run-b -o comparison.html"
    })
final class CompareCommand implements Action {
  @Mixin ResultFolders folders;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also write it there: a page for .html, Markdown for .md, else JSON.")
  @Nullable String output;

  @Mixin JsonFlag json;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    List<Contender> contenders = folders.read(environment, terminal);
    if (contenders.size() < 2) {
      throw new InputException(
          folders.typed.getFirst()
              + ": holds one agent. Name a second folder, or use `sanity show`.");
    }
    Comparison comparison = Comparison.of(contenders);
    if (output != null) {
      String name = output.toLowerCase(Locale.ROOT);
      Outputs.write(
          environment.path(output),
          name.matches(".*\\.html?")
              ? Page.of(contenders)
              : name.endsWith(".md")
                  ? new ComparisonText(comparison).markdown()
                  : Json.pretty(comparison));
    }
    if (json.on) {
      terminal.printJson(comparison);
    } else {
      SummaryView.printComparison(comparison, terminal);
    }
    return ExitCode.DONE;
  }
}
