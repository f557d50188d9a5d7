package dev.sanityeval.cli;

import dev.sanityeval.config.Environment;
import dev.sanityeval.importer.ExercismImport;
import dev.sanityeval.importer.Imported;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.Context;
import java.io.IOException;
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
      "",
      "Examples:",
      "  sanity task import exercism polyglot-benchmark -o polyglot",
      "  sanity task import exercism python-track --exercises bowling,forth"
    })
final class ImportExercismCommand implements Action {
  @Parameters(paramLabel = "DIR", description = "An exercise, a track, or a folder of tracks.")
  String from;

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

  @Option(names = "--no-check", description = "Run nothing, and keep the tasks unproven.")
  boolean noCheck;

  @Mixin ImportFlags flags;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    Problems problems = new Problems();
    if (repeat < 1) {
      problems.add("--repeat", "must be 1 or more.");
    }

    ExercismImport.Options options =
        new ExercismImport.Options(
            environment.path(from), flags.to(context), languages, names, noCheck ? 0 : repeat);
    List<Imported> all =
        new ExercismImport(context, options).run(problems, flags.listener(terminal));
    return flags.conclude(
        all,
        "exercise",
        noCheck ? "Prove them with: sanity task check" : "Run them with: sanity eval --agent NAME",
        context,
        terminal);
  }
}
