package dev.sanityeval.authoring.check;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.task.ReportFormat;
import dev.sanityeval.domain.task.RewardSpec;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.eval.trial.TrialServices;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.reward.RewardRunner;
import dev.sanityeval.grading.tests.CanaryOutcome;
import dev.sanityeval.grading.tests.TestBaseline;
import dev.sanityeval.grading.tests.TestScope;
import dev.sanityeval.grading.workspace.Solution;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Proves one task, with the grader that a trial would use. */
public final class TaskValidator {
  private static final int MAX_NAMED = 5;
  private static final int MAX_LOG_LINES = 15;

  /** Ends a script with an error, and is a syntax error to anything that parses before it runs. */
  private static final FileData RUBBISH = FileData.of("exit 97\n)( this file must run\n");

  private final TrialServices services;
  private final TaskContent content;
  private final Toolchain toolchain;
  private final List<String> faults = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  public TaskValidator(TrialServices services, TaskContent content, Toolchain toolchain) {
    this.services = services;
    this.content = content;
    this.toolchain = toolchain;
  }

  public TaskCheckResult run(int repeat) throws IOException {
    List<TestBaseline.Expected> tests = List.of();
    if (!content.hasReference()) {
      faults.add(
          "solution/ is missing, so nothing shows that the task can be solved. Add a reference.");
    } else {
      try {
        PreparedTask prepared = services.prepared(content, toolchain);
        if (content.task().reward() != null) {
          return byReward(services.rewardGrader(prepared), repeat);
        }
        TestBaseline baseline = services.grader().baseline(prepared);
        tests = baseline.tests();
        referencePassesEveryTime(prepared, baseline, repeat);
        referencePassesInPublic(prepared, baseline);
        stubScoresZero(prepared, baseline);
        wrongSolutionsFail(prepared, baseline);
        hiddenFilesRun(prepared, baseline);
        testsCount(baseline);
        nothingHiddenIsVisible(prepared);
      } catch (EnvironmentException e) {
        List<String> log = e.log().lines().toList();
        faults.add(
            Stream.concat(
                    Stream.of(e.getMessage()),
                    log.stream().skip(Math.max(0, log.size() - MAX_LOG_LINES)))
                .collect(joining("\n")));
      }
    }
    long hidden = tests.stream().filter(TestBaseline.Expected::hidden).count();
    return new TaskCheckResult(
        content.task().id(),
        faults.isEmpty(),
        tests.size() - hidden,
        hidden,
        content.wrong().size(),
        faults,
        notes);
  }

  /** The grader has shown by now that the reference earns the reward, and doing nothing none. */
  private TaskCheckResult byReward(RewardRunner grader, int repeat) throws IOException {
    int failures = 0;
    for (int i = 0; i < repeat; i++) {
      failures +=
          grader.tryOut(content.reference(), OutputStream.nullOutputStream()).passed() ? 0 : 1;
    }
    if (failures > 0) {
      faults.add("the reference is flaky: it failed %d of %d runs".formatted(failures, repeat));
    }
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      if (!wrong.getValue().has(RewardSpec.SOLVE_SCRIPT)) {
        faults.add("wrong/" + wrong.getKey() + " has no " + RewardSpec.SOLVE_SCRIPT + ". Add it.");
      } else if (grader.tryOut(wrong.getValue(), OutputStream.nullOutputStream()).passed()) {
        faults.add("wrong/" + wrong.getKey() + " passes. Add a test that it fails.");
      }
    }
    notes.add("it is graded by a reward file, in the files of the agent's container");
    return new TaskCheckResult(
        content.task().id(), faults.isEmpty(), 0, 1, content.wrong().size(), faults, notes);
  }

  private Verdict grade(PreparedTask prepared, TestBaseline baseline, FileTree overStubs)
      throws IOException {
    return services
        .grader()
        .grade(
            prepared,
            baseline,
            content.solutionOf(overStubs),
            TestScope.ALL,
            OutputStream.nullOutputStream());
  }

  private void referencePassesEveryTime(PreparedTask prepared, TestBaseline baseline, int repeat)
      throws IOException {
    int failures = 0;
    Set<String> causes = new LinkedHashSet<>();
    for (int i = 0; i < repeat; i++) {
      Verdict verdict = grade(prepared, baseline, content.reference());
      Verdict.FailureReason failureReason = verdict.failure();
      if (failureReason != null) {
        failures++;
        List<String> failed = names(verdict, test -> test.status() == TestStatus.FAILED);
        causes.addAll(failed.isEmpty() ? List.of(failureReason.message()) : failed);
      }
    }
    if (failures > 0) {
      faults.add(
          "the reference is flaky: it failed %d of %d runs, in %s"
              .formatted(failures, repeat, Wording.list(causes, MAX_NAMED)));
    }
  }

  private void referencePassesInPublic(PreparedTask prepared, TestBaseline baseline)
      throws IOException {
    FileTree solution = content.solutionOf(content.reference());
    Verdict.FailureReason failureReason =
        services
            .grader()
            .grade(prepared, baseline, solution, TestScope.PUBLIC, OutputStream.nullOutputStream())
            .failure();
    if (failureReason != null) {
      // A right solution may break tests that the hidden ones replace.
      (content.outdated().isEmpty() ? faults : notes)
          .add(
              "the reference fails without the hidden files, as an agent would run it: "
                  + failureReason.message());
    }
  }

  private void stubScoresZero(PreparedTask prepared, TestBaseline baseline) throws IOException {
    Verdict verdict = grade(prepared, baseline, FileTree.EMPTY);
    if (verdict.score() > 0) {
      faults.add(
          "the untouched stub scores above 0, so a test passes on it only now and then, among: "
              + Wording.list(
                  names(verdict, test -> test.status() == TestStatus.PASSED), MAX_NAMED));
    }
  }

  private void wrongSolutionsFail(PreparedTask prepared, TestBaseline baseline) throws IOException {
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      String folder = "wrong/" + wrong.getKey();
      List<String> orphans = Solution.outOfReach(wrong.getValue(), content, toolchain);
      if (!orphans.isEmpty()) {
        faults.add(
            folder
                + "/"
                + orphans.getFirst()
                + " is neither a stub nor a source file that an agent could add.");
        continue;
      }
      Verdict verdict = grade(prepared, baseline, wrong.getValue());
      List<String> failedInPublic =
          names(verdict, test -> !test.hidden() && test.status() != TestStatus.PASSED);
      if (verdict.passed()) {
        faults.add(folder + " passes. Add a test that it fails.");
      } else if (!failedInPublic.isEmpty()) {
        notes.add(
            "%s does not pass the public tests (%s), so it says nothing of the hidden ones"
                .formatted(folder, Wording.list(failedInPublic, MAX_NAMED)));
      }
    }
  }

  private void hiddenFilesRun(PreparedTask prepared, TestBaseline baseline) throws IOException {
    boolean canariesWork = baseline.canaries().stream().anyMatch(CanaryOutcome::passed);
    for (String path : content.hiddenTests().paths()) {
      List<CanaryOutcome> canaries =
          baseline.canaries().stream().filter(canary -> canary.file().equals(path)).toList();
      // A tree's hidden files may be data, helpers, or tests that its command does not select.
      boolean tree = content.tree().isPresent();
      boolean runs =
          (canariesWork && !canaries.isEmpty())
              ? canaries.stream().anyMatch(CanaryOutcome::passed)
              : tree || breaksWhenSpoiled(prepared, baseline, path);
      if (!runs) {
        (tree ? notes : faults)
            .add(
                "the hidden test file "
                    + path
                    + " never runs. Check the test command and the build file.");
      }
    }
  }

  private void testsCount(TestBaseline baseline) {
    if (!baseline.skipped().isEmpty()) {
      notes.add(
          "the reference skips "
              + Wording.list(baseline.skipped(), MAX_NAMED)
              + ", so no agent has to pass that");
    }
    boolean perTest =
        requireNonNullElse(content.task().validation().report(), toolchain.report())
            != ReportFormat.EXIT_CODE;
    if (perTest
        && content.outdated().isEmpty()
        && !content.hiddenTests().paths().isEmpty()
        && baseline.tests().stream().noneMatch(TestBaseline.Expected::hidden)) {
      faults.add(
          "the reference passes no test from "
              + Wording.list(content.hiddenTests().paths(), MAX_NAMED)
              + ". Add one there, and do not skip it.");
    }
  }

  private boolean breaksWhenSpoiled(PreparedTask prepared, TestBaseline baseline, String path)
      throws IOException {
    TaskContent spoiled =
        content.withHiddenTests(content.hiddenTests().with(FileTree.of(Map.of(path, RUBBISH))));
    return !grade(
            new PreparedTask(spoiled, prepared.installed(), prepared.timeout()),
            baseline,
            content.reference())
        .passed();
  }

  private void nothingHiddenIsVisible(PreparedTask prepared) {
    if (content.tree().isPresent()) {
      noHiddenTestIsInTheTree();
      return;
    }
    FileTree visible = prepared.installed().files().with(content.visible());
    BiConsumer<String, FileData> look =
        (source, hidden) -> {
          String text = flatten(hidden);
          visible.files().entrySet().stream()
              .filter(file -> !text.isEmpty() && flatten(file.getValue()).contains(text))
              // A reference may do no more than take lines out of its stub.
              .filter(file -> !source.equals("solution/" + file.getKey()))
              .forEach(file ->
                  faults.add(file.getKey() + ", which the agent gets, holds all of " + source));
        };
    content.hiddenTests().files().forEach(look);
    content
        .reference()
        .files()
        .forEach((path, data) -> {
          FileData stub = content.stubs().files().get(path);
          if (stub == null || !flatten(stub).equals(flatten(data))) {
            look.accept("solution/" + path, data);
          }
        });
  }

  /** In a tree, a solution's file or a protected test may well have been moved from elsewhere. */
  private void noHiddenTestIsInTheTree() {
    Map<String, String> hidden = new HashMap<>();
    content
        .hiddenTests()
        .files()
        .forEach((path, file) -> {
          if (toolchain.sources().isCode(Path.of(path))
              && !file.isLink()
              && !flatten(file).isEmpty()) {
            hidden.put(flatten(file), path);
          }
        });
    content
        .stubs()
        .without(content.outdated()::contains)
        .files()
        .forEach((path, file) -> {
          String source = hidden.isEmpty() ? null : hidden.get(flatten(file));
          if (source != null) {
            faults.add(path + ", which the agent gets, holds all of " + source);
          }
        });
  }

  /** So that a copy is found even where it was indented. */
  private static String flatten(FileData file) {
    return file.text().replaceAll("\\s+", " ").strip();
  }

  private static List<String> names(Verdict verdict, Predicate<TestResult> which) {
    return verdict.tests().stream().filter(which).map(TestResult::name).toList();
  }
}
