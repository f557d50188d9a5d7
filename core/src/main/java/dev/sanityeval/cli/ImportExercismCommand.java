package dev.sanityeval.cli;

import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.authoring.exercism.ExercismImporter;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity task import exercism}. */
@Command(
    name = "exercism",
    description = {
      "Import Exercism exercises, such as those of Aider's polyglot benchmark.",
      "Every skipped test is switched on, and only tasks that pass `task check` are kept."
    },
    sortOptions = false,
    footer = {
      "  sanity task import exercism polyglot-benchmark -o polyglot",
      "  sanity task import exercism python-track --exercises bowling,forth"
    })
final class ImportExercismCommand implements CliCommand {
  @Parameters(paramLabel = "DIR", description = "An exercise, a track, or a folder of tracks.")
  Path from;

  @Option(
      names = {"-l", "--language", "--lang"},
      paramLabel = "L",
      split = ",",
      description = "Only these of go, java, javascript, python and rust.")
  List<String> languages = new ArrayList<>();

  @Option(
      names = "--exercises",
      paramLabel = "NAME",
      split = ",",
      description = "Only these, each as slug or language/slug.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "How often each reference must pass. Default: 3.")
  int repeat = 3;

  @Option(names = "--no-check", description = "Run nothing, and keep the tasks unchecked.")
  boolean noCheck;

  @Mixin ImportFlags flags;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {

    Problems problems = new Problems();
    if (repeat < 1) {
      problems.add("--repeat", "must be 1 or more.");
    }

    var importer =
        new ExercismImporter(
            context, from, flags.to(context), languages, names, noCheck ? 0 : repeat);
    List<ImportResult> all = importer.run(problems, flags.listener(terminal));
    String next =
        noCheck ? "Check them with: sanity task check" : "Run them with: sanity eval --agent NAME";
    return flags.conclude(all, "exercise", next, context, terminal);
  }
}
