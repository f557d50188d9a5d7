package dev.sanityeval.diagnostics.triage;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.results.html.HtmlAssets;
import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.results.toolerrors.TriageFindings;
import dev.sanityeval.support.errors.Wording;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;

/** Renders triage's findings as an HTML page with no script, whose CSP blocks all loading. */
public final class TriagePage {
  private TriagePage() {}

  public static String of(TriageFindings findings) {
    TriageText text = new TriageText(findings);
    String style = HtmlAssets.resource("report.css") + HtmlAssets.resource("triage.css");
    Map<String, String> parts =
        Map.of(
            "headline",
            escape(text.headline()),
            "share",
            findings.failures() == 0 ? "No call failed." : escape(text.environmentShare()),
            "layers",
            text.rows().stream().map(TriagePage::row).collect(joining()),
            "notes",
            text.notes().stream().map(note -> "<li>" + escape(note) + "</li>").collect(joining()),
            "findings",
            findings.findings().stream().map(TriagePage::card).collect(joining()));
    return HtmlAssets.filler(style, parts, false).replace(HtmlAssets.resource("triage.html"));
  }

  private static String row(TriageText.Row row) {
    String cells = cells(row.failures(), row.share()) + cells(row.sessions(), row.sessionShare());
    return "<tr class=\"%s\"><th scope=\"row\">%s</th>%s</tr>\n"
        .formatted(tone(row.layer()), row.layer().label(), cells);
  }

  private static String cells(long count, double share) {
    return "<td class=\"figure\">%s</td><td><svg aria-hidden=\"true\"><rect width=\"%2$s\" height=\"100%%\"/></svg> %2$s</td>"
        .formatted(count, TriageText.percent(share));
  }

  private static String card(TriageFindings.Finding finding) {
    return """
    <section class="card">
    <h2><span class="tag %s">%s</span>%s <small>%s</small></h2>
    <p>%s</p>
    <pre>%s</pre>
    <p class="quiet">%s</p>
    </section>
    """
        .formatted(
            tone(finding.layer()),
            finding.layer().label(),
            escape(finding.cause()),
            escape(TriageText.extent(finding)),
            escape(finding.fix()),
            escape(finding.tool() + ": " + finding.input() + "\n" + finding.excerpt()),
            escape(finding.file() + ":" + finding.line() + ", by the rule " + finding.rule()));
  }

  private static String tone(FailureLayer layer) {
    return layer.isEnvironment() ? "bad" : layer == FailureLayer.CODE ? "caution" : "plain";
  }

  private static String escape(String text) {
    return StringEscapeUtils.escapeHtml4(Wording.printable(text));
  }
}
