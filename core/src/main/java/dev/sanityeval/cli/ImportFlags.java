package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.Environment;
import dev.sanityeval.importer.Imported;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.run.Context;
import dev.sanityeval.storage.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where imported tasks go, and how an import is shown. */
final class ImportFlags {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Where the tasks go. Default: --tasks-dir, else ./tasks.")
  @Nullable String output;

  @Mixin JsonFlag json;

  Path to(Context context) {
    Environment environment = context.environment();
    return output != null
        ? environment.path(output)
        : requireNonNullElse(context.tasksDir(), environment.path(Context.TASKS_FOLDER));
  }

  Consumer<Imported> listener(Terminal terminal) {
    return json.on ? one -> terminal.info("Done with " + one.id()) : one -> print(one, terminal);
  }

  /**
   * @param next the step to advise, which is given the tasks' folder
   * @return the exit code
   */
  int conclude(List<Imported> all, String noun, String next, Context context, Terminal terminal) {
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
                  Wording.count(all.size(), noun),
                  leftOut.isEmpty() ? "" : " Left out: " + Wording.list(leftOut, 20) + "."));
    }
    if (leftOut.size() == all.size()) {
      return ExitCode.CHECK_FAILED;
    }
    terminal.info(next + " --tasks-dir " + Shell.quote(context.environment().show(to(context))));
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
