package dev.sanityeval.cli;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.Contenders;
import dev.sanityeval.compare.Scorecard;
import dev.sanityeval.config.Environment;
import dev.sanityeval.page.Page;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.report.Phrases;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.Brake;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Evaluation;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.Trees;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Shows how a plan ended, and gives the exit code.
 *
 * @param cases whether it is a plan of {@code test}
 */
record PlanEnding(
    Context context, Terminal terminal, boolean json, @Nullable Double minScore, boolean cases) {
  int show(Evaluation.Ending ending) {
    Comparison comparison = Comparison.of(Contenders.of(ending.runs()));
    print(ending, comparison);
    if (comparison.runs().stream().allMatch(Scorecard::complete)) {
      // Cases are checks: unless a share is named, all must pass.
      boolean allMustPass = minScore == null && ending.runs().getFirst().config().cases() != null;
      return (allMustPass
              ? comparison.runs().stream().allMatch(run -> run.failed() == 0)
              : meetsMinimum(comparison))
          ? ExitCode.DONE
          : ExitCode.CHECK_FAILED;
    }
    boolean interrupted = context.processes().isCancelled();
    ending.stops().forEach(stop -> terminal.info("Stopped early. " + stop.message()));
    terminal.info(
        (interrupted ? "Interrupted. " : "") + resumeHint(ending.folder(), ending.stops()));
    return interrupted ? ExitCode.INTERRUPTED : ExitCode.ENVIRONMENT;
  }

  private void print(Evaluation.Ending ending, Comparison comparison) {
    boolean single = ending.runs().size() == 1;
    if (json) {
      terminal.printJson(single ? Summary.of(ending.runs().getFirst()) : comparison);
      return;
    }
    for (RunRecord run : ending.runs()) {
      if (run.config().cases() != null) {
        if (!single) {
          terminal.print(Trees.name(run.folder()));
        }
        CaseView.printCases(Summary.of(run), terminal);
        terminal.print("");
      }
    }
    if (single) {
      SummaryView.printTotals(Summary.of(ending.runs().getFirst()), terminal);
    } else {
      SummaryView.printComparison(comparison, terminal);
    }
    terminal.print(
        "Results: " + context.environment().show(ending.folder()) + " (open " + Page.FILE + ")");
  }

  private boolean meetsMinimum(Comparison comparison) {
    double least = requireNonNullElse(minScore, 0.0);
    List<Scorecard> under =
        comparison.runs().stream()
            .filter(run -> requireNonNullElse(run.passRate(), least) < least)
            .toList();
    under.forEach(run ->
        terminal.info(
            "%s passed %s, which is below --min-score %s."
                .formatted(run.label(), Phrases.percent(run.passRate()), Wording.number(least))));
    return under.isEmpty();
  }

  String resumeHint(Path folder, List<Brake.Reason> stops) {
    Environment environment = context.environment();
    List<String> command =
        new ArrayList<>(
            List.of(
                environment.get("SANITY_COMMAND").orElse("sanity"),
                cases ? "test" : "eval",
                "--resume",
                environment.show(folder)));
    stops.forEach(stop -> command.addAll(stop.resumeFlags()));
    Optional.ofNullable(minScore)
        .ifPresent(least -> command.addAll(List.of("--min-score", Wording.number(least))));
    return "Finished trials are kept. To run the rest:\n  " + Shell.join(command);
  }
}
