package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.Environment;
import dev.sanityeval.importer.ExercismImport;
import dev.sanityeval.importer.Imported;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.run.Context;
import dev.sanityeval.storage.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
    sortOptions = false)
final class ImportExercismCommand implements Action {
  @Parameters(paramLabel = "DIR", description = "An exercise, a track, or a folder of tracks.")
  String from;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Where the tasks go. Default: --tasks-dir, else ./tasks.")
  @Nullable String output;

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

  @Mixin JsonFlag json;

  @Override
  public int run(Context context, Terminal terminal) throws IOException {
    Environment environment = context.environment();
    Problems problems = new Problems();
    if (repeat < 1) {
      problems.add("--repeat", "must be 1 or more.");
    }
    Path to =
        output != null
            ? environment.path(output)
            : requireNonNullElse(context.tasksDir(), environment.path(Context.TASKS_FOLDER));
    ExercismImport.Options options =
        new ExercismImport.Options(
            environment.path(from), to, languages, names, noCheck ? 0 : repeat);
    List<Imported> all =
        new ExercismImport(context, options)
            .run(
                problems,
                json.on
                    ? one -> terminal.info("Done with " + one.id())
                    : one -> print(one, terminal));
    List<String> leftOut =
        all.stream()
            .filter(one -> one.status() == Imported.Status.LEFT_OUT)
            .map(Imported::id)
            .toList();
    if (json.on) {
      terminal.printJson(new Imported.All(Json.FORMAT_VERSION, all));
    } else {
      terminal.print(
          "Imported: %d of %s.%s"
              .formatted(
                  all.size() - leftOut.size(),
                  Wording.count(all.size(), "exercise"),
                  leftOut.isEmpty() ? "" : " Left out: " + Wording.list(leftOut, 20) + "."));
    }
    if (leftOut.size() == all.size()) {
      return ExitCode.CHECK_FAILED;
    }
    terminal.info(
        (noCheck ? "Prove them with: sanity task check" : "Run them with: sanity eval --agent NAME")
            + " --tasks-dir "
            + Shell.quote(environment.show(to)));
    return ExitCode.DONE;
  }

  private static void print(Imported one, Terminal terminal) {
    Long tests = one.tests();
    String state =
        switch (one.status()) {
          case IMPORTED -> tests == null ? "not checked" : Wording.count(tests, "test");
          case EXISTS -> "there already, and left as it is";
          case LEFT_OUT -> "left out";
        };
    String details =
        Stream.concat(one.reasons().stream(), one.notes().stream().map(note -> "note: " + note))
            .map(line -> "\n  " + line.replace("\n", "\n    "))
            .collect(joining());
    boolean kept = one.status() != Imported.Status.LEFT_OUT;
    terminal.print(
        kept ? Terminal.Tone.GOOD : Terminal.Tone.BAD,
        kept ? "OK  " : "FAIL",
        " " + one.id() + ": " + state + details);
  }
}
