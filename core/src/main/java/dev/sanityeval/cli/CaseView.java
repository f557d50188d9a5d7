package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.cases.Departure;
import dev.sanityeval.cases.Diagnosis;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.report.Causes;
import dev.sanityeval.report.Phrases;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.CaseSetup;
import dev.sanityeval.run.Plan;
import dev.sanityeval.run.TrialResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The results of cases on stdout. */
final class CaseView {
  private static final String INDENT = " ".repeat(9);

  private CaseView() {}

  static void printCases(Summary summary, Terminal terminal) {
    int width = summary.tasks().stream().mapToInt(result -> result.id().length()).max().orElse(1);
    for (TrialResult result : summary.tasks()) {
      CaseResult details = requireNonNull(result.caseResult());
      String figures =
          result.skipped()
              ? String.valueOf(result.error())
              : result.scored()
                  ? result.publicTests() + " assertions  " + details.latency().describe()
                  : "";
      terminal.print(
          SummaryView.tone(result),
          "%-8s".formatted(SummaryView.word(result)),
          (" "
                  + Wording.oneLine(result.id())
                  + " ".repeat(width - result.id().length() + 2)
                  + Wording.oneLine(figures))
              .stripTrailing());
      TrialResult.Failure failure = result.failure();
      if (failure != null) {
        // A diagnosis says no more than the lines below it.
        if (Diagnosis.cause(failure.kind(), details).isEmpty()
            || failure.kind().equals(Departure.NO_ANSWER)
            || !Objects.equals(result.agentExitCode(), 0)) {
          terminal.print(
              INDENT + Wording.oneLine(Phrases.failure(result) + " [" + failure.evidence() + "]"));
        }
        if (result.scored() || details.departure() == null) {
          details.describe(true).forEach(line -> terminal.print(INDENT + line.replace('\n', ' ')));
        }
      }
    }
  }

  static void printTotals(Summary summary, Terminal terminal) {
    List<String> causes = Causes.of(summary);
    for (int i = 0; i < causes.size(); i++) {
      terminal.print(
          (i == 0 ? "" : "  ")
              + Wording.oneLine(causes.get(i))
              + (i == causes.size() - 1 ? "\n" : ""));
    }
    terminal.print(Phrases.headline(summary));
    if (!summary.mock()) {
      Phrases.spending(summary).forEach(terminal::print);
    }
    Phrases.caveats(List.of(summary)).forEach(terminal::print);
  }

  static void printPlan(Plan plan, Terminal terminal) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("CASE", "TAGS", "ANSWERED BY", "AGENT TIMEOUT", "DESCRIPTION"));
    for (Plan.Trial trial : plan.trials()) {
      CaseSetup setup = trial.setup().orElseThrow();
      rows.add(
          List.of(
              trial.title(),
              String.join(",", setup.subject().tags()),
              setup.answeredBy().orElse("skipped"),
              trial.timeout().toSeconds() + " s",
              setup.skipped().orElse(setup.subject().description())));
    }
    terminal.printTable(rows);
  }
}
