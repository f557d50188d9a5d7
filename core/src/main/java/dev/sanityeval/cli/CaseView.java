package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.eval.plan.Plan;
import dev.sanityeval.grading.cases.FailureDiagnosis;
import dev.sanityeval.grading.cases.run.CaseSetup;
import dev.sanityeval.results.report.CommonFailureCauses;
import dev.sanityeval.results.report.RunSummary;
import dev.sanityeval.results.report.SummaryText;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The results of cases on stdout. */
final class CaseView {
  private static final String INDENT = " ".repeat(9);

  private CaseView() {}

  static void printCases(RunSummary summary, Terminal terminal) {
    int width = summary.tasks().stream().mapToInt(result -> result.id().length()).max().orElse(1);
    for (TrialResult result : summary.tasks()) {
      CaseResult details = requireNonNull(result.caseResult());
      String figures =
          result.skipped()
              ? String.valueOf(result.error())
              : result.scored()
                  ? result.publicTests() + " assertions  " + details.latency().describe()
                  : "";
      String gap = " ".repeat(width - result.id().length() + 2);
      String line = " " + Wording.oneLine(result.id()) + gap + Wording.oneLine(figures);
      SummaryView.printStatus(result, line.stripTrailing(), terminal);
      TrialResult.Failure failure = result.failure();
      if (failure != null) {
        // Skip a diagnosis that only repeats the lines below it.
        if (FailureDiagnosis.cause(failure.kind(), details).isEmpty()
            || failure.kind() == FailureKind.NO_ANSWER
            || !Objects.equals(result.agentExitCode(), 0)) {
          String diagnosis = SummaryText.failure(result) + " [" + failure.evidence() + "]";
          terminal.print(INDENT + Wording.oneLine(diagnosis));
        }
        if (result.scored() || details.divergence() == null) {
          details.describe(true).forEach(one -> terminal.print(INDENT + one.replace('\n', ' ')));
        }
      }
    }
  }

  static void printTotals(RunSummary summary, Terminal terminal) {
    List<String> causes = CommonFailureCauses.of(summary);
    for (int i = 0; i < causes.size(); i++) {
      String end = i == causes.size() - 1 ? "\n" : "";
      terminal.print((i == 0 ? "" : "  ") + Wording.oneLine(causes.get(i)) + end);
    }
    terminal.print(SummaryText.headline(summary));
    if (!summary.mock()) {
      SummaryText.spending(summary).forEach(terminal::print);
    }
    SummaryText.notes(summary).forEach(terminal::print);
  }

  static void printPlan(Plan plan, Terminal terminal) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("CASE", "TAGS", "ANSWERED BY", "AGENT TIMEOUT", "DESCRIPTION"));
    for (Plan.Trial trial : plan.trials()) {
      CaseSetup setup = trial.caseSetup().orElseThrow();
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
