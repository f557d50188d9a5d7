package dev.sanityeval.cli;

import dev.sanityeval.attest.ResultFiles;
import dev.sanityeval.config.Environment;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.run.Context;
import dev.sanityeval.run.Evaluation;
import dev.sanityeval.run.Order;
import dev.sanityeval.run.Shard;
import dev.sanityeval.run.Workplace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs the orders of {@code eval}, {@code batch} or {@code test}. */
record PlanRunner(PlanFlags flags, Context context, Terminal terminal) {
  int run(List<Order> orders, Problems problems) throws IOException {
    Environment environment = context.environment();
    Path output = flags.output == null ? null : environment.path(flags.output);
    Path resume = flags.resume == null ? null : environment.path(flags.resume);
    PlanEnding end =
        new PlanEnding(
            context,
            terminal,
            flags.json.on,
            flags.minimum.percent,
            !(flags instanceof TaskPlanFlags));
    Shard shard = flags.shard == null ? null : Shard.parse(flags.shard, problems);
    Evaluation.Ending ending;
    try (Workplace workplace = flags.workplace(context, problems);
        Progress progress = new Progress(terminal, environment)) {
      Evaluation evaluation =
          new Evaluation(
              context, progress, ResultFiles.signed(context, problems), shard, workplace);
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
                folder -> terminal.info("The run stopped. " + end.resumeHint(folder, List.of())));
        throw e;
      }
    }
    return end.show(ending);
  }
}
