package dev.sanityeval.page;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.ComparisonText;
import dev.sanityeval.compare.Contender;
import dev.sanityeval.compare.Stories;
import dev.sanityeval.run.TrialResult;
import dev.sanityeval.storage.Json;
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
public final class Page {
  public static final String FILE = "report.html";

  /**
   * For the logs, diffs and tool calls of all trials together, so that any report opens quickly.
   */
  private static final int MOST_DETAIL_CHARS = 20_000_000;

  private static final int MOST_CHARS_A_TRIAL = 200_000;

  private static final String DETAILS = "{{details}}";

  private Page() {}

  /**
   * @param run the contender's place in the comparison
   */
  private record Trial(
      int run,
      String task,
      String language,
      int repeat,
      String status,
      TrialResult.@Nullable Failure failure) {}

  private record Data(Comparison comparison, List<String> notes, List<Trial> trials) {}

  /** The same runs give the same bytes, wherever their folders are. */
  public static String of(List<Contender> contenders) throws IOException {
    Comparison comparison = Comparison.of(contenders);
    int count = contenders.stream().mapToInt(contender -> contender.outcomes().size()).sum();
    int room = Math.min(MOST_CHARS_A_TRIAL, MOST_DETAIL_CHARS / Math.max(1, count));
    Stories stories = new Stories(contenders, result -> result.hiddenSourceLines() != null);
    List<Trial> trials = new ArrayList<>();
    List<String> pieces = new ArrayList<>();
    for (int run = 0; run < contenders.size(); run++) {
      for (Contender.Outcome outcome : contenders.get(run).outcomes()) {
        trials.add(
            new Trial(
                run,
                outcome.task(),
                outcome.language(),
                outcome.repeat(),
                outcome.status(),
                outcome.failure().orElse(null)));
        // A line for each, so that only the one that is opened has to be parsed.
        pieces.add(inert(TrialDetail.of(contenders.get(run), outcome, stories, room)) + '\n');
      }
    }
    String style = Assets.resource("report.css");
    String script =
        Stream.of("elements.js", "charts.js", "trial.js", "report.js")
            .map(Assets::resource)
            .collect(joining("\n", "'use strict';\n", ""));
    Map<String, String> parts =
        Map.of(
            "policy",
            "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'"
                .formatted(Assets.digest(style), Assets.digest(script)),
            "style",
            style,
            "script",
            script,
            "data",
            inert(new Data(comparison, new ComparisonText(comparison).notes(), trials)));
    StringSubstitutor filler =
        new StringSubstitutor(parts, "{{", "}}", '\0').setDisableSubstitutionInValues(true);
    // The details are most of the page, and each copy of them would raise a long run's peak memory.
    String template = Assets.resource("report.html");
    int at = template.indexOf(DETAILS);
    pieces.addFirst(filler.replace(template.substring(0, at)));
    pieces.add(filler.replace(template.substring(at + DETAILS.length())));
    return String.join("", pieces);
  }

  /** JSON that cannot end the element that holds it. */
  private static String inert(Object value) {
    return Json.compact(value).replace("<", "\\u003c");
  }
}
