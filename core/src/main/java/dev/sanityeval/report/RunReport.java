package dev.sanityeval.report;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.cases.CaseResult;
import dev.sanityeval.model.Usage;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.RunConfig;
import dev.sanityeval.run.TrialResult;
import java.util.List;
import java.util.stream.Stream;

/** report.md. */
public final class RunReport {
  public static final String FILE = "report.md";

  private RunReport() {}

  public static String of(RunConfig config, Summary summary) {
    Usage usage = summary.usage();
    Markdown page =
        new Markdown()
            .heading(
                1,
                "Results of "
                    + Phrases.contestant(summary.agent(), summary.model(), summary.reasoning()))
            .paragraph(Phrases.headline(summary))
            .bullets(Phrases.caveats(List.of(summary)))
            .table(
                List.of(
                    "Trials",
                    "Passed",
                    "Failed",
                    "Integrity violations",
                    "Unscored",
                    "Time",
                    "Tokens in",
                    "Tokens out",
                    "Cost"),
                List.of(
                    Stream.of(
                            summary.total(),
                            summary.passed(),
                            summary.failed(),
                            summary.integrityViolations(),
                            summary.unscored(),
                            Phrases.seconds(summary.durationSeconds()),
                            usage.inputTokens(),
                            usage.outputTokens(),
                            Phrases.cost(usage))
                        .map(Object::toString)
                        .toList()))
            .bullets(Phrases.spending(summary));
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

  private static void addTasks(Summary summary, Markdown page) {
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
            summary.tasks().stream().map(RunReport::taskRow).toList());
  }

  private static void addCases(Summary summary, Markdown page) {
    List<String> causes = Causes.of(summary);
    if (!causes.isEmpty()) {
      page.paragraph(causes.getFirst()).bullets(causes.subList(1, causes.size()));
    }
    page.heading(2, "Cases")
        .table(
            List.of("Case", "Status", "Score", "Assertions", "Latency", "Cost", "Note"),
            summary.tasks().stream().map(RunReport::caseRow).toList());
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
        Phrases.score(result.score()),
        result.publicTests().toString(),
        details == null || result.skipped() ? "-" : details.latency().describe(),
        Phrases.cost(result.usage()),
        details != null && result.passed()
            ? details.description()
            : Wording.shorten(Phrases.failure(result), 200));
  }

  private static List<String> languageRow(String language, Summary.Group group) {
    return List.of(
        language,
        Phrases.bar(group.passRate()),
        Phrases.percent(group.passRate()),
        Phrases.interval(group.passRateInterval()),
        group.passed() + "/" + (group.passed() + group.failed()),
        Integer.toString(group.unscored()));
  }

  private static List<String> taskRow(TrialResult result) {
    String quote =
        result.errorLines().stream().limit(1).map(line -> " — " + line).collect(joining());
    return List.of(
        result.id(),
        Wording.nameOf(result.status()),
        Phrases.score(result.score()),
        Phrases.score(result.weight()),
        result.publicTests().toString(),
        result.hiddenTests().toString(),
        Phrases.seconds(result.durationSeconds()),
        Phrases.cost(result.usage()),
        Wording.shorten(Phrases.failure(result), 200) + quote);
  }
}
