package dev.sanityeval.diagnostics.triage;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.results.toolerrors.LogRecordReader;
import dev.sanityeval.results.toolerrors.TriageFindings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The text of triage's findings, shared by the terminal and the HTML page. */
public record TriageText(TriageFindings findings) {
  /**
   * @param share of all failures, in percent
   * @param sessionShare the same, with each layer counted once a session
   */
  public record Row(
      FailureLayer layer, long failures, double share, long sessions, double sessionShare) {}

  public String headline() {
    return "%s, %s, %s%s."
        .formatted(
            count(findings.sessions(), "session"),
            count(findings.toolCalls(), "tool call"),
            count(findings.failures(), "failure"),
            findings.since() == null ? "" : " since " + findings.since());
  }

  /** The layers that have failures. */
  public List<Row> rows() {
    return Stream.of(FailureLayer.values())
        .map(layer ->
            new Row(
                layer,
                findings.byLayer().getOrDefault(layer.label(), 0L),
                share(findings.byLayer(), layer),
                findings.sessionsByLayer().getOrDefault(layer.label(), 0L),
                share(findings.sessionsByLayer(), layer)))
        .filter(row -> row.failures() > 0)
        .toList();
  }

  private static double share(Map<String, Long> counts, FailureLayer layer) {
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    return 100.0 * counts.getOrDefault(layer.label(), 0L) / Math.max(1, total);
  }

  public String environmentShare() {
    List<Row> rows = rows().stream().filter(row -> row.layer().isEnvironment()).toList();
    return "The environment caused %s of the failures, or %s with each layer counted once a session."
        .formatted(
            percent(rows.stream().mapToDouble(Row::share).sum()),
            percent(rows.stream().mapToDouble(Row::sessionShare).sum()));
  }

  /** What was left out of the figures. */
  public List<String> notes() {
    TriageFindings.Skipped skipped = findings.passedOver();
    List<String> parts = new ArrayList<>();
    add(parts, skipped.unknownRecords(), "unknown record", "");
    add(parts, skipped.notJson(), "line", " of other text than JSON");
    add(parts, skipped.cutOff(), "cut-off record", "");
    int limit = LogRecordReader.MAX_LINE_LENGTH >> 20;
    add(parts, skipped.tooLong(), "record", " over the size limit of " + limit + " MiB");
    add(parts, skipped.otherFiles(), "file", " in no known format");
    add(parts, skipped.unreadableFiles(), "unreadable file", "");
    List<String> notes = new ArrayList<>();
    if (findings.expectedExits() > 0) {
      String exits = count(findings.expectedExits(), "expected exit code");
      notes.add("Not failures: " + exits + ", such as grep's for no match.");
    }
    if (!parts.isEmpty()) {
      notes.add("Skipped: " + String.join(", ", parts) + ".");
    }
    return notes;
  }

  private static void add(List<String> parts, long count, String noun, String rest) {
    if (count > 0) {
      parts.add(count(count, noun) + rest);
    }
  }

  /** For example, {@code 15 failures in 4 sessions: pnpm (12), rg (3)}. */
  public static String extent(TriageFindings.Finding finding) {
    StringJoiner subjects = new StringJoiner(", ", ": ", "").setEmptyValue("");
    finding.subjects().forEach(each -> subjects.add(each.name() + " (" + each.count() + ")"));
    String sessions = count(finding.sessions(), "session");
    return count(finding.count(), "failure") + " in " + sessions + subjects;
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", share);
  }

  private static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
