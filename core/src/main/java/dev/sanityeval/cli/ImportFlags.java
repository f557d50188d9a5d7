package dev.sanityeval.cli;

import dev.sanityeval.authoring.draft.ImportResult;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where imported tasks go, and how an import is shown. */
final class ImportFlags {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "Where the tasks go. Default: --tasks-dir, else ./tasks.")
  @Nullable Path output;

  @Mixin JsonFlag json;

  Path to(CommandContext context) {
    return output != null ? output : TaskCommand.writableTasksDir(context);
  }

  Consumer<ImportResult> listener(Terminal terminal) {
    return json.on ? one -> terminal.info("Done with " + one.id()) : one -> print(one, terminal);
  }

  /**
   * @param next the command to suggest, to which the tasks' folder is added
   * @return the exit code
   */
  int conclude(
      List<ImportResult> all, String noun, String next, CommandContext context, Terminal terminal) {
    List<String> leftOut =
        all.stream()
            .filter(one -> one.status() == ImportResult.Status.LEFT_OUT)
            .map(ImportResult::id)
            .toList();
    if (json.on) {
      terminal.printJson(new ImportResult.All(Json.FORMAT_VERSION, all));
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
    terminal.info(
        next + " --tasks-dir " + ShellQuoting.quote(context.environment().show(to(context))));
    return ExitCode.DONE;
  }

  private static void print(ImportResult one, Terminal terminal) {
    Long tests = one.tests();
    String state =
        switch (one.status()) {
          case IMPORTED -> tests == null ? "not checked" : Wording.count(tests, "test");
          case EXISTS -> "already exists, and is unchanged";
          case LEFT_OUT -> "left out";
        };
    boolean ok = one.status() != ImportResult.Status.LEFT_OUT;
    terminal.printCheck(ok, one.id() + ": " + state, one.reasons(), one.notes());
  }
}
