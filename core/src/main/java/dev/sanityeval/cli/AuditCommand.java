package dev.sanityeval.cli;

import dev.sanityeval.authoring.audit.TaskAudit;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sanity task audit}. */
@Command(
    name = "audit",
    description = "List the tests that every agent failed, and the tasks that tell nobody apart.",
    footer = "  sanity task audit eval-results/first eval-results/second")
final class AuditCommand implements CliCommand {
  private static final int MAX_TESTS_SHOWN = 10;

  @Parameters(paramLabel = "RUN", arity = "1..*", description = "Folders of runs or plans.")
  List<Path> folders;

  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    TaskAudit audit = TaskAudit.of(folders);
    json.print(terminal, audit, () -> show(audit, terminal));
    return ExitCode.DONE;
  }

  private static void show(TaskAudit audit, Terminal terminal) {
    terminal.print(
        Wording.count(audit.tasks(), "task") + ", " + Wording.count(audit.agents(), "agent") + ".");
    terminal.print(
        audit.failedByAll().isEmpty()
            ? "\nNo test failed in every trial of its task. It takes two trials to tell."
            : "\nTests that failed in every trial. Check that the prompt states what they expect:");
    for (TaskAudit.FailedTests task : audit.failedByAll()) {
      terminal.print(
          "  %s, %s%s"
              .formatted(
                  task.task(),
                  Wording.count(task.trials(), "trial"),
                  task.onlyObstacle() ? "; without these, one would pass" : ""));
      task.tests().stream()
          .limit(MAX_TESTS_SHOWN)
          .forEach(test -> terminal.print("    " + Wording.oneLine(test)));
      if (task.tests().size() > MAX_TESTS_SHOWN) {
        terminal.print(
            "    and " + (task.tests().size() - MAX_TESTS_SHOWN) + " more, which --json lists");
      }
    }
    if (audit.agents() < 2) {
      terminal.print("\nIt takes runs of two agents to find tasks that tell nobody apart.");
      return;
    }
    terminal.print(
        audit.tellNobodyApart().isEmpty()
            ? "\nEvery task that two agents tried had both passes and failures."
            : "\nTasks that tell nobody apart:");
    for (TaskAudit.Undecided task : audit.tellNobodyApart()) {
      terminal.print(
          "  %s: all %d trials %s"
              .formatted(task.task(), task.trials(), task.passed() ? "passed" : "failed"));
    }
  }
}
