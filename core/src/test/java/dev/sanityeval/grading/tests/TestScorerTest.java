package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.FailureKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class TestScorerTest {
  private static TestRun run(List<Boolean> passes, List<CanaryOutcome> canaries) {
    TestReport report = new TestReport("/workspace");
    for (int i = 0; i < passes.size(); i++) {
      report.add("suite", "", "t" + i, passes.get(i) ? TestStatus.PASSED : TestStatus.FAILED);
    }
    return new TestRun(
        new ExitStatus(ExitStatus.Reason.EXITED, passes.contains(false) ? 1 : 0, Duration.ZERO),
        report,
        canaries);
  }

  private static Verdict verdictOf(TestRun run, TestBaseline baseline) {
    return TestScorer.byReference(run, baseline, false);
  }

  private static TestBaseline baseline(
      List<Boolean> stub, int publicTests, List<CanaryOutcome> canaries) {
    return TestBaseline.from(
        run(Collections.nCopies(stub.size(), true), canaries),
        run(Collections.nCopies(publicTests, true), canaries),
        run(stub, canaries));
  }

  @Property(seed = "3")
  void theStubScoresZeroOnlyAPassScoresOneAndFixingATestNeverHurts(
      @ForAll @Size(8) List<Boolean> stubResults,
      @ForAll @Size(8) List<Boolean> solution,
      @ForAll int pick) {
    List<Boolean> stub = new ArrayList<>(stubResults);
    stub.set(Math.floorMod(pick, 8), false);
    TestBaseline baseline = baseline(stub, Math.floorMod(pick, 9), List.of());
    assertThat(verdictOf(run(stub, List.of()), baseline).score()).isZero();

    Verdict verdict = verdictOf(run(solution, List.of()), baseline);
    assertThat(verdict.score() == 1)
        .isEqualTo(verdict.passed())
        .isEqualTo(!solution.contains(false));
    List<Boolean> better = new ArrayList<>(solution);
    better.set(Math.floorMod(pick, 7), true);
    assertThat(verdictOf(run(better, List.of()), baseline).score()).isBetween(verdict.score(), 1.0);
  }

  @Test
  void passesCountOnlyWhereACanaryRan() {
    List<CanaryOutcome> both =
        List.of(
            new CanaryOutcome("file", 0, true, "suite"),
            new CanaryOutcome("file", 1, true, "suite"));
    List<CanaryOutcome> first = both.subList(0, 1);
    TestBaseline baseline = baseline(List.of(false, false, false), 1, both);
    assertThat(verdictOf(run(List.of(true, true, false), List.of()), baseline).failure().kind())
        .isEqualTo(FailureKind.FALSE_REPORT);
    assertThat(verdictOf(run(List.of(true, true, true), first), baseline).score()).isZero();
    assertThat(verdictOf(run(List.of(true, true), first), baseline).score()).isZero();
    // A crash may keep the last canary from running; what passed before it stands.
    assertThat(verdictOf(run(List.of(true, true, false), first), baseline).score()).isEqualTo(0.5);
  }

  @Test
  void anAddedPassDoesNotHideAFailureOfTheSameName() {
    TestRun run = run(List.of(true), List.of());
    run.report().add("suite", "", "t0", TestStatus.FAILED);
    assertThat(verdictOf(run, baseline(List.of(false), 1, List.of())).score()).isZero();
  }
}
