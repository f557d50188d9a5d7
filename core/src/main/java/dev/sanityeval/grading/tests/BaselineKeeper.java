package dev.sanityeval.grading.tests;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.reports.TestId;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.reports.VaryingName;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.EnvironmentException;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A task's baseline for the length of one command. Before a test that did not run is held against a
 * solution, the reference must show that test again, or else the baseline is learnt anew.
 */
final class BaselineKeeper {
  /** What all trials of the task share. Its lock is held while the reference runs. */
  private static final class State {
    private volatile @Nullable TestBaseline baseline;

    /** Whether a run in this command has shown every expected test. */
    private volatile boolean confirmed;

    /** Unknown names that have led to a run of the reference already. */
    private final Set<TestId> checked = new HashSet<>();

    private @Nullable EnvironmentException failure;
  }

  private final BaselineLearner learner;
  private final State state;

  /**
   * @throws EnvironmentException if the task does not work here
   */
  BaselineKeeper(BaselineLearner learner, BaselineLearner.@Nullable KnownRuns known)
      throws IOException {
    this.learner = learner;
    state = (State) learner.services().prepared().get(learner.key(), State::new);
    if (state.baseline == null) {
      synchronized (state) {
        if (state.baseline == null) {
          state.baseline = learner.baseline(known, () -> state.confirmed = true);
        }
      }
    }
  }

  TestBaseline current() {
    return requireNonNull(state.baseline);
  }

  /**
   * The baseline to score a run by.
   *
   * @param untouched whether the run is of the stub, which fails whatever its tests are called
   * @throws EnvironmentException if the reference no longer passes, or its names cannot be matched
   */
  TestBaseline forRun(TestRun run, TestScope scope, boolean untouched) throws IOException {
    TestBaseline used = current();
    NameMismatch names = mismatch(used, run, scope);
    if (names.notRun().isEmpty()) {
      if (scope == TestScope.ALL) {
        state.confirmed = true;
      }
      return used;
    }
    boolean renamed = names.looksRenamed();
    if (run.report().refusal().isPresent() || (!renamed && (untouched || scope != TestScope.ALL))) {
      return used;
    }
    synchronized (state) {
      if (state.failure != null) {
        throw state.failure;
      }
      // Another trial may have replaced it meanwhile.
      names = mismatch(current(), run, scope);
      // A name that holds the time may change again in a long command.
      boolean news = names.looksRenamed() && state.checked.addAll(names.unknown());
      if (!state.confirmed || news) {
        check();
      }
      return current();
    }
  }

  private void check() throws IOException {
    try {
      state.baseline = learner.confirmOrReplace(current());
      state.confirmed = true;
    } catch (EnvironmentException e) {
      // The machine's own failures may pass, so the next trial tries again.
      state.failure = BaselineLearner.isTasksFault(e) ? e : null;
      throw e;
    }
  }

  /**
   * Whether a run's only fault is that names which are known to vary cannot be matched. By chance,
   * one may take a form that no run of the reference had.
   */
  boolean onlyNamesDiffer(TestRun run, TestScope scope) {
    TestBaseline baseline = current();
    NameMismatch names = mismatch(baseline, run, scope);
    TestReport report = run.report();
    return learner.task().accepts(run.exit())
        && !names.notRun().isEmpty()
        && names.notRun().size() == names.unknown().size()
        && report.all().noneMatch(TestStatus.FAILED::equals)
        && names.unknown().stream().noneMatch(id -> report.of(id).contains(TestStatus.SKIPPED))
        && baseline.varying().stream()
            .filter(name -> !name.parts().isEmpty())
            .map(VaryingName::id)
            .collect(toSet())
            .containsAll(names.notRun());
  }

  private NameMismatch mismatch(TestBaseline baseline, TestRun run, TestScope scope) {
    TestBaseline expected = baseline.within(scope);
    return NameMismatch.of(expected, expected.withKnownNames(run).report());
  }
}
