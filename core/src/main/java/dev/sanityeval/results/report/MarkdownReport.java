package dev.sanityeval.results.report;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.CaseResult;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.support.errors.Wording;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** report.md: the Markdown report of one run. */
public final class MarkdownReport {
  public static final String FILE = "report.md";

  private MarkdownReport() {}

  public static String of(RunConfig config, RunSummary summary) {

    String agent = SummaryText.agentLabel(List.of(summary));
    Map<String, Object> totals = new LinkedHashMap<>();
    totals.put("Trials", summary.total());
    totals.put("Passed", summary.passed());
    totals.put("Failed", summary.failed());
    totals.put("Integrity violations", summary.integrityViolations());
    totals.put("Unscored", summary.unscored());
    totals.put("Discarded tries", DiscardedTries.total(summary.discardedTries()));
    totals.put("Time", SummaryText.seconds(summary.durationSeconds()));
    Usage usage = summary.usage();
    totals.put("Tokens in", UsageText.tokens(usage, Long.toString(usage.inputTokens())));
    totals.put("Tokens out", UsageText.tokens(usage, Long.toString(usage.outputTokens())));
    totals.put("Cost", UsageText.cost(usage));
    List<String> row = totals.values().stream().map(Object::toString).toList();
    Markdown page =
        new Markdown()
            .heading(1, "Results of " + agent)
            .paragraph(SummaryText.headline(summary))
            .bullets(SummaryText.notes(summary))
            .table(List.copyOf(totals.keySet()), List.of(row))
            .bullets(SummaryText.spending(summary));
    if (summary.mode() == null) {
      addTasks(summary, page);
    } else {
      addCases(summary, page);
    }
    return page.paragraph(
            "Started %s with sanity %s. To check this folder, run sanity verify on it."
                .formatted(config.createdAt(), config.harness().version()))
        .toString();
  }

  private static void addTasks(RunSummary summary, Markdown page) {
    page.heading(2, "By language")
        .table(
            List.of("Language", "Pass rate", "", "95% interval", "Passed", "Unscored"),
            summary.byLanguage().entrySet().stream()
                .map(entry -> languageRow(entry.getKey(), entry.getValue()))
                .toList())
        .heading(2, "Tasks")
        .table(
            List.of(
                "Task", "Status", "Score", "Weight", "Public", "Hidden", "Time", "Cost", "Failure"),
            summary.tasks().stream().map(MarkdownReport::taskRow).toList());
  }

  private static void addCases(RunSummary summary, Markdown page) {
    List<String> causes = CommonFailureCauses.of(summary);
    if (!causes.isEmpty()) {
      page.paragraph(causes.getFirst()).bullets(causes.subList(1, causes.size()));
    }
    page.heading(2, "Cases")
        .table(
            List.of("Case", "Status", "Score", "Assertions", "Latency", "Cost", "Note"),
            summary.tasks().stream().map(MarkdownReport::caseRow).toList());
    for (TrialResult result : summary.tasks()) {
      CaseResult details = result.caseResult();
      if (details != null && result.failure() != null) {
        page.heading(3, result.id()).bullets(details.describe(true));
      }
    }
  }

  private static List<String> caseRow(TrialResult result) {
    CaseResult details = result.caseResult();
    return List.of(
        result.id(),
        Wording.nameOf(result.status()),
        SummaryText.score(result.score()),
        result.publicTests().toString(),
        details == null || result.skipped() ? "-" : details.latency().describe(),
        UsageText.cost(result.usage()),
        details != null && result.passed()
            ? details.description()
            : Wording.shorten(SummaryText.failure(result), 200));
  }

  private static List<String> languageRow(String language, RunSummary.Group group) {
    return List.of(
        language,
        SummaryText.bar(group.passRate()),
        SummaryText.percent(group.passRate()),
        SummaryText.interval(group.passRateInterval()),
        group.passed() + "/" + (group.passed() + group.failed()),
        Integer.toString(group.unscored()));
  }

  private static List<String> taskRow(TrialResult result) {
    String quote =
        result.errorLines().stream().limit(1).map(line -> " — " + line).collect(joining());
    return List.of(
        result.id(),
        Wording.nameOf(result.status()),
        SummaryText.score(result.score()),
        SummaryText.score(result.weight()),
        result.publicTests().toString(),
        result.hiddenTests().toString(),
        SummaryText.seconds(result.durationSeconds()),
        UsageText.cost(result.usage()),
        Wording.shorten(SummaryText.failure(result), 200) + quote);
  }
}
