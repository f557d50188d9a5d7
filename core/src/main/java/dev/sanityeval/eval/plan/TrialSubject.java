package dev.sanityeval.eval.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.task.Task;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.environment.toolchain.Toolchains;
import dev.sanityeval.grading.Grader;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.grading.cases.run.CaseGrader;
import dev.sanityeval.grading.cases.run.CaseSetup;
import dev.sanityeval.grading.catalog.Graders;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.Problems;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a trial runs an agent on: a task or a case. */
public sealed interface TrialSubject {
  /** As run-config.json lists it. */
  RunConfig.PlannedTask planned();

  Toolchain toolchain();

  /**
   * @throws EnvironmentException if its files are no longer those that were planned
   */
  Grader grader();

  /**
   * @param agentSeconds the agent's own timeout, if it has one
   * @return the timeout of an attempt where no flag gives one
   */
  Optional<Integer> timeoutSeconds(@Nullable Integer agentSeconds);

  /**
   * A task. Its files are read again for each trial, so that a large plan does not hold them all.
   */
  record OfTask(
      Task task,
      Toolchain toolchain,
      RunConfig.PlannedTask planned,
      int readmeBytes,
      boolean hasReference)
      implements TrialSubject {
    static Optional<OfTask> read(Task task, Toolchains toolchains, Problems problems) {
      Optional<Toolchain> toolchain = problems.attempt(() -> toolchains.of(task));
      TaskContent content = problems.attempt(() -> TaskContent.load(task)).orElse(null);
      if (content == null) {
        return Optional.empty();
      }
      RunConfig.PlannedTask planned = RunConfig.PlannedTask.of(content);
      int bytes = content.readme().getBytes(UTF_8).length;
      return toolchain.map(
          found -> new OfTask(task, found, planned, bytes, content.hasReference()));
    }

    @Override
    public Grader grader() {
      TaskContent content = new Problems().attempt(() -> TaskContent.load(task)).orElse(null);
      if (content == null || !content.hash().equals(planned.hash())) {
        throw new EnvironmentException(
            FailureKind.TASK_CHANGED,
            "The files of " + task.id() + " changed during the run. Put them back, and resume.");
      }
      return Graders.of(content, toolchain);
    }

    @Override
    public Optional<Integer> timeoutSeconds(@Nullable Integer agentSeconds) {
      return Stream.concat(Stream.ofNullable(task.agentSeconds()), Stream.ofNullable(agentSeconds))
          .max(Integer::compare);
    }
  }

  /** A case, as one agent meets it in one mode. */
  record OfCase(CaseSetup setup, Toolchain toolchain, RunConfig.PlannedTask planned)
      implements TrialSubject {
    static Optional<OfCase> read(CaseSetup setup, Toolchains toolchains, Problems problems) {
      Case subject = setup.subject();
      Problems own = new Problems();
      Optional<Toolchain> toolchain = own.attempt(() -> toolchains.named(subject.toolchain()));
      own.all().forEach(problem -> problems.add(subject.where(), problem));
      return toolchain.map(found -> new OfCase(setup, found, subject.planned(setup.mode())));
    }

    @Override
    public Grader grader() {
      return new CaseGrader(setup, toolchain);
    }

    @Override
    public Optional<Integer> timeoutSeconds(@Nullable Integer agentSeconds) {
      return setup.timeoutSeconds().or(() -> Optional.ofNullable(agentSeconds));
    }
  }
}
