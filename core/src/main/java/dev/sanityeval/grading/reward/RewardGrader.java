package dev.sanityeval.grading.reward;

import dev.sanityeval.domain.task.GradingSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.TrialEnvironment;
import dev.sanityeval.grading.Grader;
import dev.sanityeval.grading.GradingServices;
import dev.sanityeval.grading.GradingSession;
import dev.sanityeval.grading.RecordedTrial;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.grading.TrialContext;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Grades a task by the reward that its test script leaves. The agent works on a whole container.
 */
public record RewardGrader(TaskContent content, GradingSpec.Reward spec, Toolchain toolchain)
    implements Grader.OfTask {
  private static final String NO_REGRADE =
      "it was graded by a reward file in the agent's container, which is not kept";

  /** Cached, because creating one starts containers to probe the image. */
  private RewardRunner runner(GradingServices services) throws IOException {
    return (RewardRunner)
        services.prepared().get("reward " + content.hash(), () -> proven(services));
  }

  private RewardRunner proven(GradingServices services) throws IOException {
    RewardRunner runner = new RewardRunner(services, content, spec, toolchain);
    String notice = "Proving that " + content.task().id() + " can be solved (first use only)";
    CacheFolder.Maker prove =
        folder -> {
          services.notices().info(notice);
          runner.prove();
          Files.createDirectory(folder);
        };
    var _ = services.proof(content, runner.conditions(), prove, entry -> entry);
    return runner;
  }

  @Override
  public TrialEnvironment prove(GradingServices services) throws IOException {
    return runner(services).newEnvironment();
  }

  @Override
  public GradingSession open(GradingServices services, TrialContext trial) throws IOException {
    RewardRunner runner = runner(services);
    trial.redactor().addSecrets(runner.secrets());
    return new RewardSession(
        content, runner, runner.newEnvironment(), trial, services.testTimeout(content.task()));
  }

  @Override
  public Optional<String> whyNoRegrade() {
    return Optional.of(NO_REGRADE);
  }

  @Override
  public Regrade regrade(GradingServices services, RecordedTrial stored) {
    throw new InputException(NO_REGRADE);
  }

  /** The proof has shown by now that the reference earns the reward, and doing nothing none. */
  @Override
  public TaskCheckResult check(GradingServices services, int repeat) throws IOException {
    RewardRunner runner = runner(services);
    List<String> problems = new ArrayList<>();
    int failures = 0;
    for (int i = 0; i < repeat; i++) {
      failures += runner.gradeSolution(content.reference()).passed() ? 0 : 1;
    }
    if (failures > 0) {
      problems.add("the reference is flaky: it failed %d of %d runs".formatted(failures, repeat));
    }
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      if (!wrong.getValue().has(GradingSpec.Reward.SOLVE_SCRIPT)) {
        problems.add("wrong/" + wrong.getKey() + " has no solve.sh. Add it.");
      } else if (runner.gradeSolution(wrong.getValue()).passed()) {
        problems.add("wrong/" + wrong.getKey() + " passes. Add a test that it fails.");
      }
    }
    List<String> notes =
        List.of("it is graded by a reward file, in the files of the agent's container");
    return new TaskCheckResult(
        content.task().id(),
        problems.isEmpty(),
        0,
        1,
        content.wrong().size(),
        "none",
        problems,
        notes);
  }
}
