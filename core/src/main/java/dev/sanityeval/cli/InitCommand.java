package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.process.Shell;
import dev.sanityeval.run.Context;
import dev.sanityeval.session.Workspaces;
import dev.sanityeval.task.Task;
import dev.sanityeval.task.TaskContent;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity init}. */
@Command(
    name = "init",
    description = "Make a workspace: README.md, stubs, public tests and support files.",
    footer = {"", "Examples:", "  sanity init go/bank-account -o work"})
final class InitCommand implements Action {
  @Parameters(paramLabel = "TASK", description = "language/slug, or a slug that only one task has.")
  String task;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "A new or empty folder. Default: named after TASK.")
  @Nullable String output;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Task found = context.catalog().find(task);
    Path folder =
        context
            .environment()
            .path(
                requireNonNullElse(output, task.contains("/") ? found.folderName() : found.slug()));
    Workspaces.init(TaskContent.load(found), folder);
    String shown = context.environment().show(folder);
    terminal.print(shown);
    terminal.info(
        "Read its "
            + (found.files().tree() == null ? "README.md" : Workspaces.STATEMENT)
            + ", then test with: sanity run "
            + found.id()
            + " -w "
            + Shell.quote(shown));
    return ExitCode.DONE;
  }
}
