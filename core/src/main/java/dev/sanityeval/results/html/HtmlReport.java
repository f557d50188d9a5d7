package dev.sanityeval.results.html;

import dev.sanityeval.results.compare.AgentResults;
import dev.sanityeval.results.compare.AgentResults.Outcome;
import dev.sanityeval.results.compare.TrialExplainer;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LongText;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.text.StringSubstitutor;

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

  /** The two marks whose text grows with the trials, and so is written straight to the file. */
  private static final Pattern LONG_PARTS = Pattern.compile("\\{\\{(?:data|details)}}");

  private HtmlReport() {}

  /** The same runs give the same bytes, wherever their folders are. */
  public static LongText of(List<AgentResults> agents) throws IOException {
    int count = agents.stream().mapToInt(results -> results.outcomes().size()).sum();
    int maxChars = Math.min(MAX_CHARS_PER_TRIAL, MAX_DETAIL_CHARS / Math.max(1, count));
    TrialExplainer explainer =
        new TrialExplainer(agents, result -> result.hiddenSourceLines() != null);
    StringSubstitutor filler =
        HtmlAssets.filler(
            HtmlAssets.resource("report.css"),
            Map.of(
                "script",
                HtmlAssets.script("report.js"),
                "results",
                HtmlAssets.resource("results.html")),
            false);
    String data = scriptSafeJson(ResultsData.of(agents));
    String[] template = LONG_PARTS.split(HtmlAssets.resource("report.html"), -1);
    return out -> {
      out.write(filler.replace(template[0]));
      out.write(data);
      out.write(filler.replace(template[1]));
      for (AgentResults results : agents) {
        for (Outcome one : results.outcomes()) {
          // A line for each, so that only the one that is opened has to be parsed.
          out.write(scriptSafeJson(TrialDetail.of(results, one, explainer, maxChars, true)) + '\n');
        }
      }
      out.write(filler.replace(template[2]));
    };
  }

  /** JSON that cannot end the element that holds it. */
  private static String scriptSafeJson(Object value) {
    return Json.compact(value).replace("<", "\\u003c");
  }
}
