package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.compare.Step;
import dev.sanityeval.compare.Stories;
import dev.sanityeval.compare.Story;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.triage.Findings;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** A trial's tool calls on stdout: what was done, what was blocked, where it first went wrong. */
final class TraceView {
  private static final int LONGEST_CALL = 100;
  private static final int FAILURE_LINES = 8;

  private final Terminal terminal;

  TraceView(Terminal terminal) {
    this.terminal = terminal;
  }

  void print(Stories.OfTask task) {
    boolean repeated = task.trials().stream().anyMatch(story -> story.repeat() > 1);
    for (int i = 0; i < task.trials().size(); i++) {
      Story story = task.trials().get(i);
      if (i > 0) {
        terminal.print("\n" + "-".repeat(72) + "\n");
      }
      terminal.print(
          switch (story.status()) {
            case "pass", "partial_pass" -> Terminal.Tone.GOOD;
            case "fail", "integrity_violation" -> Terminal.Tone.BAD;
            default -> Terminal.Tone.CAUTION;
          },
          story.status().toUpperCase(Locale.ROOT),
          " "
              + Wording.oneLine(task.task() + " by " + story.label())
              + (repeated ? ", repeat " + story.repeat() : ""));
      if (!story.error().isEmpty()) {
        terminal.print(Wording.oneLine(story.error()));
      }
      printCalls(story.calls());
      printBlocked(story.calls());
      printTurnings(story);
      printFindings(story.findings());
    }
  }

  private void printCalls(List<Step> calls) {
    terminal.print("\nWhat it did");
    if (calls.isEmpty()) {
      terminal.print("  No tool call was seen.");
    } else if (terminal.isVerbose()) {
      for (Step call : calls) {
        terminal.print(
            "  "
                + Wording.oneLine(
                    "%d. %s %s: %s"
                        .formatted(
                            call.step(),
                            since(calls.getFirst(), call),
                            tool(call),
                            Wording.nameOf(call.outcome()))));
        call.input().lines().forEach(line -> terminal.print("    > " + line));
        printOutput(outputOf(call));
      }
    } else {
      List<List<String>> rows = new ArrayList<>();
      rows.add(List.of("", "STEP", "TIME", "TOOL", "OUTCOME", "CALL"));
      for (Step call : calls) {
        rows.add(
            List.of(
                "",
                Integer.toString(call.step()),
                since(calls.getFirst(), call),
                tool(call),
                Wording.nameOf(call.outcome()),
                Wording.shorten(call.input(), LONGEST_CALL)));
      }
      terminal.printTable(rows);
    }
  }

  private static String tool(Step call) {
    return Wording.shorten((call.role() == null ? "" : call.role() + ": ") + call.tool(), 40);
  }

  private static String since(Step first, Step call) {
    try {
      long millis =
          Duration.between(Instant.parse(first.ts()), Instant.parse(call.ts())).toMillis();
      return String.format(Locale.ROOT, "+%.1f s", millis / 1000.0);
    } catch (DateTimeException | ArithmeticException _) {
      return "";
    }
  }

  private void printBlocked(List<Step> calls) {
    terminal.print("\nWhat was blocked");
    List<Step> blocked =
        calls.stream().filter(call -> call.outcome() == Step.Outcome.BLOCKED).toList();
    if (blocked.isEmpty()) {
      terminal.print("  Nothing.");
    }
    for (Step call : blocked) {
      terminal.print("  Step " + call.step() + ": " + call.brief());
      terminal.print("    " + Wording.oneLine(call.why()));
    }
  }

  private void printTurnings(Story story) {
    terminal.print("\nWhere it first went wrong");
    Story.Turning failure = story.firstFailure();
    if (failure == null) {
      terminal.print("  No call failed.");
    } else {
      terminal.print("  " + failure.text());
      story.calls().stream()
          .filter(call -> Objects.equals(call.step(), failure.step()))
          .map(TraceView::outputOf)
          .forEach(lines ->
              printOutput(lines.subList(Math.max(0, lines.size() - FAILURE_LINES), lines.size())));
    }
    if (story.firstDifference() != null) {
      story.firstDifference().text().lines().forEach(line -> terminal.print("  " + line));
    } else if (!story.status().endsWith("pass") && !story.calls().isEmpty()) {
      terminal.print(
          "  No passing trial with tool calls is here to compare with. Name a run that has one by --against DIR.");
    }
  }

  private void printFindings(List<Findings.Finding> findings) {
    if (!findings.isEmpty()) {
      terminal.print("\nWhy its calls failed");
      findings.forEach(new TriageView(terminal)::printCause);
    }
  }

  private static List<String> outputOf(Step call) {
    return requireNonNullElse(call.output(), "").lines().toList();
  }

  /** Behind a bar, so that an agent's text cannot pass for ours. */
  private void printOutput(List<String> lines) {
    lines.forEach(line ->
        terminal.print("    | " + (terminal.isVerbose() ? line : Wording.shorten(line, 200))));
  }
}
