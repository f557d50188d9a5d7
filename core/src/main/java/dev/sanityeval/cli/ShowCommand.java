package dev.sanityeval.cli;

import dev.sanityeval.authoring.practice.SessionResult;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.store.RunRecord;
import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.results.ResultsService;
import dev.sanityeval.results.compare.AgentResultsLoader;
import dev.sanityeval.results.compare.Comparison;
import dev.sanityeval.results.compare.TrialExplainer;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.SummaryText;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sanity show}. */
@Command(
    name = "show",
    description = "Show the results of a run, a plan of several, or a session.",
    footer = {
      "",
      "Examples:",
      "  sanity show eval-results/2026-12-25T090101-claude",
      "  sanity show DIR --trace go/bank-account"
    })
final class ShowCommand implements CliCommand {
  @Parameters(paramLabel = "DIR", description = "A folder that eval or run made.")
  String folder;

  @Option(
      names = "--trace",
      paramLabel = "TASK",
      description =
          "Show this task's tool calls: what was done, what was blocked, and where it first went wrong. -v adds their results.")
  @Nullable String task;

  @Option(
      names = "--against",
      paramLabel = "DIR",
      description = "With --trace: more results in which to look for a passing trial.")
  List<String> others = new ArrayList<>();

  @Mixin JsonFlag json;

  @Override
  public int run(CommandContext context, Terminal terminal) throws IOException {
    Path path = context.environment().path(folder);
    if (task != null) {
      showTrace(task, path, context.environment(), terminal);
    } else if (!others.isEmpty()) {
      throw new InputException(
          "--against: compares a task's tool calls, so it needs --trace TASK.");
    } else if (Files.isRegularFile(path.resolve(SessionResult.FILE))) {
      show(Json.read(path.resolve(SessionResult.FILE), SessionResult.class), terminal);
    } else if (RunStore.isPlan(path)) {
      Comparison comparison = Comparison.of(AgentResultsLoader.of(RunStore.readAll(path)));
      if (json.on) {
        terminal.printJson(comparison);
      } else {
        SummaryView.printComparison(comparison, terminal);
      }
    } else {
      // From the journal, so that a run shows while it runs and after it was killed.
      RunRecord run = RunStore.read(path);
      show(RunSummary.of(run), run.config().createdAt(), terminal);
    }
    RunStore.warnOfChangedJournals(path, context.environment(), terminal);
    return ExitCode.DONE;
  }

  private void showTrace(String typed, Path path, ProcessEnvironment environment, Terminal terminal)
      throws IOException {
    TrialExplainer.OfTask stories =
        TrialExplainer.ofTask(
            typed,
            AgentResultsLoader.of(RunStore.readAll(path)),
            ResultsService.load(others.stream().map(environment::path).toList()));
    if (json.on) {
      terminal.printJson(stories);
    } else {
      new TraceView(terminal).print(stories);
    }
  }

  private void show(SessionResult session, Terminal terminal) {
    if (json.on) {
      terminal.printJson(session);
      return;
    }
    terminal.print(
        "%s/%s, started %s".formatted(session.language(), session.taskSlug(), session.startedAt()));
    session.attempts().forEach(attempt -> SummaryView.printAttempt(attempt, terminal));
  }

  private void show(RunSummary summary, String createdAt, Terminal terminal) {
    if (json.on) {
      terminal.printJson(summary);
      return;
    }
    terminal.print(
        SummaryText.agentLabel(summary.agent(), summary.model(), summary.reasoning())
            + ", started "
            + createdAt);
    SummaryView.printTrials(summary, terminal);
    terminal.print("");
    SummaryView.printTotals(summary, terminal);
  }
}
