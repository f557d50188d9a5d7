package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.prompt.FairPrompt;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.grading.tests.TestSurvey;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Which of a change's tests count, as runs with and without the change show.
 *
 * @param ignored those that fail with the change, or are flaky
 * @param exitSaysNothing whether the test command fails with the change, too
 */
record TestSelection(Set<String> ignored, boolean exitSaysNothing) {
  private static final int MAX_NAMED = 3;

  /**
   * @param repeat how often the tests run on each side
   * @throws Skip unless a test fails every time without the change, and passes every time with it
   */
  static TestSelection of(TestSurvey survey, FairPrompt prompt, int repeat)
      throws IOException, Skip {
    TestSurvey.Run after = ended(survey.runReference());
    if (after.passed().isEmpty()) {
      throw prompt.leftOut().isEmpty()
          ? failing(after, after.failed())
          : new Skip(
              SkipReason.UNFAIR_TESTS,
              "no test passes with its change, once this is left out: "
                  + prompt.leftOut().getFirst(),
              after.output());
    }
    survey.runStub();
    if (survey.fixed().isEmpty()) {
      throw whyNothingIsFixed(survey, after, prompt);
    }
    boolean exitSaysNothing = !after.exit().succeeded();
    for (int round = 2; round <= repeat && !survey.fixed().isEmpty(); round++) {
      survey.runStub();
      exitSaysNothing |= !ended(survey.runReference()).exit().succeeded();
    }
    if (survey.fixed().isEmpty()) {
      throw new Skip(
          SkipReason.FLAKY, "the tests that it fixes are flaky: " + names(survey.flaky()));
    }
    Set<String> ignored = new TreeSet<>(survey.failing());
    ignored.addAll(survey.flaky());
    return new TestSelection(ignored, exitSaysNothing);
  }

  private static TestSurvey.Run ended(TestSurvey.Run run) throws Skip {
    if (run.exit().reason() != ExitStatus.Reason.EXITED) {
      boolean late = run.exit().reason() == ExitStatus.Reason.TIME_LIMIT;
      throw new Skip(
          late ? SkipReason.TIMED_OUT : SkipReason.TESTS_FAIL,
          "with its change, the test command " + run.exit().describe(),
          run.output());
    }
    return run;
  }

  private static Skip failing(TestSurvey.Run run, Set<String> failed) {
    String how =
        failed.isEmpty()
            ? "the test command " + run.exit().describe()
            : "it fails " + names(failed);
    return new Skip(SkipReason.TESTS_FAIL, "its tests do not pass after it: " + how, run.output());
  }

  /** Tells tests that fail, tests that never ran and tests that pass anyway apart. */
  private static Skip whyNothingIsFixed(TestSurvey survey, TestSurvey.Run after, FairPrompt prompt)
      throws IOException {
    Predicate<String> isOwn = name -> prompt.testTitles().stream().anyMatch(name::contains);
    Set<String> failed = new TreeSet<>(after.failed());
    failed.removeIf(isOwn.negate());
    if (!failed.isEmpty()) {
      return failing(after, failed);
    }
    boolean ran = after.passed().stream().anyMatch(isOwn);
    if (!ran) {
      TestSurvey.Run given = survey.runAsGiven();
      failed.addAll(after.failed());
      failed.removeAll(given.failed());
      if (!failed.isEmpty() || (given.exit().succeeded() && !after.exit().succeeded())) {
        return failing(after, failed);
      }
      ran =
          !given.passed().containsAll(after.passed())
              || !survey.runWithBrokenHiddenTests().passed().equals(after.passed());
    }
    if (!prompt.leftOut().isEmpty()) {
      return new Skip(
          SkipReason.UNFAIR_TESTS,
          "no test fails without its change, once this is left out: "
              + prompt.leftOut().getFirst());
    }
    return ran
        ? new Skip(SkipReason.TESTS_PASS_BEFORE, "its tests pass without its change")
        : new Skip(
            SkipReason.TESTS_NOT_RUN,
            "the test command does not run the tests that it changes, or skips them",
            after.output());
  }

  static String names(Collection<String> tests) {
    return Wording.list(
        tests.stream().map(name -> Wording.oneLine(Wording.shorten(name, 120))).toList(),
        MAX_NAMED);
  }
}
