package dev.sanityeval.cli;

import dev.sanityeval.domain.run.Shard;
import dev.sanityeval.environment.CommandContext;
import dev.sanityeval.eval.EvalService;
import dev.sanityeval.eval.ExecutionTarget;
import dev.sanityeval.eval.plan.RunRequest;
import dev.sanityeval.results.attest.ResultFiles;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs the orders of {@code eval}, {@code batch} or {@code test}. */
record PlanRunner(PlanFlags flags, CommandContext context, Terminal terminal) {
  int run(List<RunRequest> requests, Problems problems) throws IOException {
    ProcessEnvironment environment = context.environment();
    Path output = flags.output == null ? null : environment.path(flags.output);
    Path resume = flags.resume == null ? null : environment.path(flags.resume);
    PlanOutcomeView end =
        new PlanOutcomeView(
            context,
            terminal,
            flags.json.on,
            flags.minimum.percent,
            !(flags instanceof TaskPlanFlags));
    Shard shard = flags.shard == null ? null : Shard.parse(flags.shard, problems);
    EvalService.Outcome ending;
    try (ExecutionTarget target = flags.target(context, problems);
        ProgressView progress = new ProgressView(terminal, environment)) {
      EvalService evaluation =
          new EvalService(context, progress, ResultFiles.signed(context, problems), shard, target);
      if (flags.dryRun) {
        PlanView.print(
            resume == null
                ? evaluation.dryRun(requests, output, problems)
                : evaluation.dryResume(resume, requests, problems),
            flags.json.on,
            terminal);
        return ExitCode.DONE;
      }
      try {
        ending =
            resume == null
                ? evaluation.start(requests, output, problems)
                : evaluation.resume(resume, requests, problems);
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
