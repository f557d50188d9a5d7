package dev.sanityeval.results.html;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.results.compare.AgentResults.Outcome;
import dev.sanityeval.results.compare.Comparison;
import dev.sanityeval.results.compare.ComparisonText;
import dev.sanityeval.results.compare.TrialExplainer;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.text.StringSubstitutor;
import org.jspecify.annotations.Nullable;

/**
 * Puts the data, the style and the script into one page. The data is JSON, and the script shows it
 * only as text, so nothing from a run can become markup. The page's policy lets nothing else load.
 */
public final class HtmlReport {
  public static final String FILE = "report.html";

  /**
   * For the logs, diffs and tool calls of all trials together, so that any report opens quickly.
   */
  private static final int MAX_DETAIL_CHARS = 20_000_000;

  private static final int MAX_CHARS_PER_TRIAL = 200_000;

  private static final String DETAILS = "{{details}}";

  private HtmlReport() {}

  /**
   * @param run the agent's index in the comparison
   */
  private record Trial(
      int run,
      String task,
      String language,
      int repeat,
      String status,
      AgentResults.@Nullable Failure failure) {}

  private record Data(Comparison comparison, List<String> notes, List<Trial> trials) {}

  /** The same runs give the same bytes, wherever their folders are. */
  public static String of(List<AgentResults> agents) throws IOException {
    Comparison comparison = Comparison.of(agents);
    int count = agents.stream().mapToInt(results -> results.outcomes().size()).sum();
    int maxChars = Math.min(MAX_CHARS_PER_TRIAL, MAX_DETAIL_CHARS / Math.max(1, count));
    TrialExplainer explainer =
        new TrialExplainer(agents, result -> result.hiddenSourceLines() != null);
    List<Trial> trials = new ArrayList<>();
    List<String> pieces = new ArrayList<>();
    for (int run = 0; run < agents.size(); run++) {
      for (Outcome one : agents.get(run).outcomes()) {
        AgentResults.Failure failure = one.failure().orElse(null);
        trials.add(new Trial(run, one.task(), one.language(), one.repeat(), one.status(), failure));
        // A line for each, so that only the one that is opened has to be parsed.
        pieces.add(
            scriptSafeJson(TrialDetail.of(agents.get(run), one, explainer, maxChars)) + '\n');
      }
    }

    String script =
        Stream.of("elements.js", "charts.js", "trial.js", "report.js")
            .map(HtmlAssets::resource)
            .collect(joining("\n", "'use strict';\n", ""));
    String data =
        scriptSafeJson(new Data(comparison, new ComparisonText(comparison).notes(), trials));
    StringSubstitutor filler =
        HtmlAssets.filler(
            HtmlAssets.resource("report.css"), Map.of("script", script, "data", data));
    // The details are most of the page, and each copy of them would raise a long run's peak memory.
    String template = HtmlAssets.resource("report.html");
    int at = template.indexOf(DETAILS);
    pieces.addFirst(filler.replace(template.substring(0, at)));
    pieces.add(filler.replace(template.substring(at + DETAILS.length())));
    return String.join("", pieces);
  }

  /** JSON that cannot end the element that holds it. */
  private static String scriptSafeJson(Object value) {
    return Json.compact(value).replace("<", "\\u003c");
  }
}
