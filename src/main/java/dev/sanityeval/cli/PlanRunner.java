package dev.sanityeval.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.attest.ResultFiles;
import dev.sanityeval.compare.Comparison;
import dev.sanityeval.compare.Contenders;
import dev.sanityeval.compare.Scorecard;
import dev.sanityeval.config.Environment;
import dev.sanityeval.page.Page;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.process.Shell;
import dev.sanityeval.report.Phrases;
import dev.sanityeval.report.Summary;
import dev.sanityeval.run.Brake;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Evaluation;
import dev.sanityeval.run.Order;
import dev.sanityeval.run.RunRecord;
import dev.sanityeval.storage.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Runs the orders of {@code eval}, {@code batch} or {@code test}, shows how they ended, and gives
 * the exit code.
 */
record PlanRunner(PlanFlags flags, Context context, Terminal terminal) {
  int run(List<Order> orders, Problems problems) throws IOException {
    Environment environment = context.environment();
    Path output = flags.output == null ? null : environment.path(flags.output);
    Path resume = flags.resume == null ? null : environment.path(flags.resume);
    Evaluation.Ending ending;
    try (Progress progress = new Progress(terminal, environment)) {
      Evaluation evaluation =
          new Evaluation(context, progress, ResultFiles.signed(context, problems));
      if (flags.dryRun) {
        PlanView.print(
            resume == null
                ? evaluation.dryRun(orders, output, problems)
                : evaluation.dryResume(resume, orders, problems),
            flags.json.on,
            terminal);
        return ExitCode.DONE;
      }
      try {
        ending =
            resume == null
                ? evaluation.start(orders, output, problems)
                : evaluation.resume(resume, orders, problems);
      } catch (IOException | RuntimeException e) {
        progress
            .folder()
            .ifPresent(
                folder -> terminal.info("The run stopped. " + resumeHint(folder, List.of())));
        throw e;
      }
    }
    Comparison comparison = Comparison.of(Contenders.of(ending.runs()));
    show(ending, comparison);
    if (comparison.runs().stream().allMatch(Scorecard::complete)) {
      // Cases are checks: unless a share is named, all must pass.
      boolean allMustPass =
          flags.minScore == null && ending.runs().getFirst().config().cases() != null;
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

  private void show(Evaluation.Ending ending, Comparison comparison) {
    boolean single = ending.runs().size() == 1;
    if (flags.json.on) {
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
    double least = requireNonNullElse(flags.minScore, 0.0);
    List<Scorecard> under =
        comparison.runs().stream().filter(run -> requireNonNull(run.passRate()) < least).toList();
    under.forEach(run ->
        terminal.info(
            "%s passed %s, which is below --min-score %s."
                .formatted(run.label(), Phrases.percent(run.passRate()), Wording.number(least))));
    return under.isEmpty();
  }

  private String resumeHint(Path folder, List<Brake.Reason> stops) {
    Environment environment = context.environment();
    List<String> command =
        new ArrayList<>(
            List.of(
                environment.get("SANITY_COMMAND").orElse("sanity"),
                flags instanceof TaskPlanFlags ? "eval" : "test",
                "--resume",
                environment.show(folder)));
    stops.forEach(stop -> command.addAll(stop.resumeFlags()));
    Optional.ofNullable(flags.minScore)
        .ifPresent(least -> command.addAll(List.of("--min-score", Wording.number(least))));
    return "Finished trials are kept. To run the rest:\n  " + Shell.join(command);
  }
}
