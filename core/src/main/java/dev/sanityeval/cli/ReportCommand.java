package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.attest.Outputs;
import dev.sanityeval.config.Environment;
import dev.sanityeval.page.Page;
import dev.sanityeval.run.Context;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sanity report}. */
@Command(
    name = "report",
    description =
        "Write report.html: one file that works offline. Several folders give a comparison.",
    footer = {
      "",
      "Examples:",
      "  sanity report eval-results/2026-12-25T090101-claude",
      "  sanity report run-a run-b -o comparison.html"
    })
final class ReportCommand implements Action {
  @Mixin ResultFolders folders;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Default: report.html, in the folder if there is one, else here.")
  @Nullable String output;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    String page = Page.of(folders.read(environment, terminal));
    Path file;
    if (output == null && folders.typed.size() == 1) {
      file = Outputs.writeReport(environment.path(folders.typed.getFirst()), page, terminal);
    } else {
      file = environment.path(requireNonNullElse(output, Page.FILE));
      Outputs.write(file, page);
    }
    terminal.print(environment.show(file));
    return ExitCode.DONE;
  }
}
