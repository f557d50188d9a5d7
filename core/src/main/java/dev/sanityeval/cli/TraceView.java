package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.results.compare.TraceStep;
import dev.sanityeval.results.compare.TrialExplainer;
import dev.sanityeval.results.compare.TrialExplanation;
import dev.sanityeval.results.toolerrors.TriageFindings;
import dev.sanityeval.support.errors.Wording;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** A trial's tool calls on stdout: what was done, what was blocked, where it first went wrong. */
record TraceView(Terminal terminal) {
  private static final int MAX_CALL_LENGTH = 100;
  private static final int FAILURE_LINES = 8;

  void print(TrialExplainer.OfTask task) {
    boolean repeated = task.trials().stream().anyMatch(explanation -> explanation.repeat() > 1);
    for (int i = 0; i < task.trials().size(); i++) {
      TrialExplanation explanation = task.trials().get(i);
      if (i > 0) {
        terminal.print("\n" + "-".repeat(72) + "\n");
      }
      terminal.print(
          switch (explanation.status()) {
            case "pass", "partial_pass" -> Terminal.Tone.GOOD;
            case "fail", "integrity_violation" -> Terminal.Tone.BAD;
            default -> Terminal.Tone.CAUTION;
          },
          explanation.status().toUpperCase(Locale.ROOT),
          " "
              + Wording.oneLine(task.task() + " by " + explanation.label())
              + (repeated ? ", repeat " + explanation.repeat() : ""));
      if (!explanation.error().isEmpty()) {
        terminal.print(Wording.oneLine(explanation.error()));
      }
      printCalls(explanation.calls());
      printBlocked(explanation.calls());
      printFirstMistake(explanation);
      printFindings(explanation.findings());
    }
  }

  private void printCalls(List<TraceStep> calls) {
    terminal.print("\nWhat it did");
    if (calls.isEmpty()) {
      terminal.print("  No tool call was seen.");
    } else if (terminal.isVerbose()) {
      for (TraceStep call : calls) {
        String time = since(calls.getFirst(), call);
        String outcome = Wording.nameOf(call.outcome());
        String title = "%d. %s %s: %s".formatted(call.step(), time, tool(call), outcome);
        terminal.print("  " + Wording.oneLine(title));
        call.input().lines().forEach(line -> terminal.print("    > " + line));
        printOutput(outputOf(call));
      }
    } else {
      List<List<String>> rows = new ArrayList<>();
      rows.add(List.of("", "STEP", "TIME", "TOOL", "OUTCOME", "CALL"));
      for (TraceStep call : calls) {
        rows.add(
            List.of(
                "",
                Integer.toString(call.step()),
                since(calls.getFirst(), call),
                tool(call),
                Wording.nameOf(call.outcome()),
                Wording.shorten(call.input(), MAX_CALL_LENGTH)));
      }
      terminal.printTable(rows);
    }
  }

  private static String tool(TraceStep call) {
    return Wording.shorten((call.role() == null ? "" : call.role() + ": ") + call.tool(), 40);
  }

  private static String since(TraceStep first, TraceStep call) {
    try {
      long millis =
          Duration.between(Instant.parse(first.ts()), Instant.parse(call.ts())).toMillis();
      return String.format(Locale.ROOT, "+%.1f s", millis / 1000.0);
    } catch (DateTimeException | ArithmeticException _) {
      return "";
    }
  }

  private void printBlocked(List<TraceStep> calls) {
    terminal.print("\nWhat was blocked");
    List<TraceStep> blocked =
        calls.stream().filter(call -> call.outcome() == TraceStep.Outcome.BLOCKED).toList();
    if (blocked.isEmpty()) {
      terminal.print("  Nothing.");
    }
    for (TraceStep call : blocked) {
      terminal.print("  Step " + call.step() + ": " + call.brief());
      terminal.print("    " + Wording.oneLine(call.why()));
    }
  }

  private void printFirstMistake(TrialExplanation explanation) {
    terminal.print("\nWhere it first went wrong");
    TrialExplanation.FirstMistake failure = explanation.firstFailure();
    if (failure == null) {
      terminal.print("  No call failed.");
    } else {
      terminal.print("  " + failure.text());
      explanation.calls().stream()
          .filter(call -> Objects.equals(call.step(), failure.step()))
          .map(TraceView::outputOf)
          .forEach(lines ->
              printOutput(lines.subList(Math.max(0, lines.size() - FAILURE_LINES), lines.size())));
    }
    if (explanation.firstDifference() != null) {
      explanation.firstDifference().text().lines().forEach(line -> terminal.print("  " + line));
    } else if (!explanation.status().endsWith("pass") && !explanation.calls().isEmpty()) {
      terminal.print(
          "  No passing trial with tool calls is here to compare with. Name a run that has one by --against DIR.");
    }
  }

  private void printFindings(List<TriageFindings.Finding> findings) {
    if (!findings.isEmpty()) {
      terminal.print("\nWhy its calls failed");
      findings.forEach(new TriageView(terminal)::printCause);
    }
  }

  private static List<String> outputOf(TraceStep call) {
    return requireNonNullElse(call.output(), "").lines().toList();
  }

  /** Prefixes each line, so that an agent's text cannot be mistaken for sanity's own output. */
  private void printOutput(List<String> lines) {
    lines.forEach(line ->
        terminal.print("    | " + (terminal.isVerbose() ? line : Wording.shorten(line, 200))));
  }
}
