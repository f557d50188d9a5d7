package dev.sanityeval.cli;

import dev.sanityeval.diagnostics.triage.TriageText;
import dev.sanityeval.results.toolerrors.TriageFindings;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.List;

/** Triage's findings on stdout. */
final class TriageView {
  private static final int TOP = 10;

  private final Terminal terminal;

  TriageView(Terminal terminal) {
    this.terminal = terminal;
  }

  void print(TriageFindings findings, boolean all) {
    TriageText text = new TriageText(findings);
    terminal.print(text.headline());
    if (findings.failures() > 0) {
      terminal.print(text.environmentShare() + "\n");
      printLayers(text.rows());
      List<TriageFindings.Finding> causes = findings.findings();
      List<TriageFindings.Finding> shown = all ? causes : causes.stream().limit(TOP).toList();
      for (TriageFindings.Finding finding : shown) {
        terminal.print("");
        printCause(finding);
      }
      if (shown.size() < causes.size()) {
        terminal.print(
            "\n--all lists " + Wording.count(causes.size() - shown.size(), "more cause") + ".");
      }
    }
    if (!text.notes().isEmpty()) {
      terminal.print("\n" + String.join("\n", text.notes()));
    }
  }

  private void printLayers(List<TriageText.Row> layers) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("LAYER", "FAILURES", "SHARE", "SESSIONS", "SHARE, ONCE A SESSION"));
    for (TriageText.Row row : layers) {
      rows.add(
          List.of(
              row.layer().label(),
              Long.toString(row.failures()),
              TriageText.percent(row.share()),
              Long.toString(row.sessions()),
              TriageText.percent(row.sessionShare())));
    }
    terminal.printTable(rows);
  }

  /** An agent's text stands behind a mark, so that it cannot pass for ours. */
  void printCause(TriageFindings.Finding finding) {
    terminal.print(
        finding.layer().isEnvironment() ? Terminal.Tone.BAD : Terminal.Tone.CAUTION,
        finding.layer().label(),
        ": " + Wording.oneLine(finding.cause()) + " [" + Wording.oneLine(finding.rule()) + "]");
    terminal.print("  " + TriageText.extent(finding));

    terminal.print("  " + finding.file().replace('\n', ' ') + ":" + finding.line());
    terminal.print("    > " + finding.tool() + " " + finding.input());
    if (!finding.excerpt().isEmpty()) {
      terminal.print("    | " + finding.excerpt());
    }
    terminal.print("  Fix: " + Wording.oneLine(finding.fix()));
  }
}
