package dev.sanityeval.cli;

import dev.sanityeval.authoring.practice.CleanupFinder;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sanity clean}. */
@Command(
    name = "clean",
    description = "Delete folders that sanity made, and no others. Asks first.",
    footer = {"  sanity clean --sessions --eval", "  sanity clean --cache --force"})
final class CleanCommand implements CliCommand {
  @Option(names = "--workspaces", description = "Workspaces that init made here. The default.")
  boolean workspaces;

  @Option(names = "--sessions", description = "Sessions of `sanity run`, under session_dir.")
  boolean sessions;

  @Option(names = "--eval", description = "The runs under eval-results/.")
  boolean runs;

  @Option(names = "--all", description = "The three above.")
  boolean all;

  @Option(
      names = "--cache",
      description = "Toolchains, warm caches and dependencies. Not while a run needs them.")
  boolean cache;

  @Option(
      names = {"-f", "--force"},
      description = "Do not ask.")
  boolean force;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    CleanupFinder finder = new CleanupFinder(context, context.settings());
    List<Path> folders = new ArrayList<>();
    if (workspaces || all || !(sessions || runs || cache)) {
      folders.addAll(finder.workspaces());
    }
    if (sessions || all) {
      folders.addAll(finder.sessions());
    }
    if (runs || all) {
      folders.addAll(finder.runs());
    }
    if (cache) {
      folders.addAll(finder.cache());
    }
    folders.forEach(folder -> terminal.print(context.environment().show(folder)));
    String count = Wording.count(folders.size(), "folder");
    if (folders.isEmpty()) {
      terminal.info("Nothing to delete.");
    } else if (force || terminal.confirm("Delete " + count + "?", context.processes())) {
      for (Path folder : folders) {
        FileOps.delete(folder);
      }
      terminal.info("Deleted " + count + ".");
    } else {
      terminal.info("Nothing was deleted. --force deletes without asking.");
    }
    return ExitCode.DONE;
  }
}
