package dev.sanityeval.cli;

import dev.sanityeval.diagnostics.triage.TriageText;
import dev.sanityeval.results.toolerrors.TriageFindings;
import dev.sanityeval.support.errors.Wording;
import java.util.List;

/** Triage's findings on stdout. */
record TriageView(Terminal terminal) {
  private static final int TOP = 10;

  void print(TriageFindings findings, boolean all) {
    TriageText text = new TriageText(findings);
    terminal.print(text.headline());
    if (findings.failures() > 0) {
      terminal.print(text.environmentShare() + "\n");
      terminal.printTable(
          List.of("LAYER", "FAILURES", "SHARE", "SESSIONS", "SHARE, ONCE A SESSION"),
          text.rows(),
          TriageView::cells);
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

  private static List<String> cells(TriageText.Row row) {
    return List.of(
        row.layer().label(),
        Long.toString(row.failures()),
        TriageText.percent(row.share()),
        Long.toString(row.sessions()),
        TriageText.percent(row.sessionShare()));
  }

  /** An agent's text gets a prefix, so that it cannot be mistaken for sanity's own output. */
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
