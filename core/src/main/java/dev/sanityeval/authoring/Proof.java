package dev.sanityeval.authoring;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.grade.Baseline;
import dev.sanityeval.grade.CanaryOutcome;
import dev.sanityeval.grade.Exam;
import dev.sanityeval.grade.RewardGrader;
import dev.sanityeval.grade.Scope;
import dev.sanityeval.grade.Solution;
import dev.sanityeval.grade.TestStatus;
import dev.sanityeval.grade.Verdict;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.run.Workbench;
import dev.sanityeval.storage.FileData;
import dev.sanityeval.storage.FileTree;
import dev.sanityeval.task.ReportFormat;
import dev.sanityeval.task.RewardTerms;
import dev.sanityeval.task.TaskContent;
import dev.sanityeval.toolchain.Toolchain;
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
public final class Proof {
  private static final int MOST_NAMED = 5;
  private static final int MOST_LOG_LINES = 15;

  /** Ends a script with an error, and is a syntax error to anything that parses before it runs. */
  private static final FileData RUBBISH = FileData.of("exit 97\n)( this file must run\n");

  private final Workbench bench;
  private final TaskContent content;
  private final Toolchain toolchain;
  private final List<String> faults = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  public Proof(Workbench bench, TaskContent content, Toolchain toolchain) {
    this.bench = bench;
    this.content = content;
    this.toolchain = toolchain;
  }

  public TaskCheck run(int repeat) throws IOException {
    List<Baseline.Expected> tests = List.of();
    if (!content.hasReference()) {
      faults.add(
          "solution/ is missing, so nothing shows that the task can be solved. Add a reference.");
    } else {
      try {
        Exam exam = bench.exam(content, toolchain);
        if (content.task().reward() != null) {
          return byReward(bench.rewardGrader(exam), repeat);
        }
        Baseline baseline = bench.grader().baseline(exam);
        tests = baseline.tests();
        referencePassesEveryTime(exam, baseline, repeat);
        referencePassesInPublic(exam, baseline);
        stubScoresZero(exam, baseline);
        wrongSolutionsFail(exam, baseline);
        hiddenFilesRun(exam, baseline);
        testsCount(baseline);
        nothingHiddenIsVisible(exam);
      } catch (EnvironmentException e) {
        List<String> log = e.log().lines().toList();
        faults.add(
            Stream.concat(
                    Stream.of(e.getMessage()),
                    log.stream().skip(Math.max(0, log.size() - MOST_LOG_LINES)))
                .collect(joining("\n")));
      }
    }
    long hidden = tests.stream().filter(Baseline.Expected::hidden).count();
    return new TaskCheck(
        content.task().id(),
        faults.isEmpty(),
        tests.size() - hidden,
        hidden,
        content.wrong().size(),
        faults,
        notes);
  }

  /** The grader has shown by now that the reference earns the reward, and doing nothing none. */
  private TaskCheck byReward(RewardGrader grader, int repeat) throws IOException {
    int failures = 0;
    for (int i = 0; i < repeat; i++) {
      failures +=
          grader.tryOut(content.reference(), OutputStream.nullOutputStream()).passed() ? 0 : 1;
    }
    if (failures > 0) {
      faults.add("the reference is flaky: it failed %d of %d runs".formatted(failures, repeat));
    }
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      if (!wrong.getValue().has(RewardTerms.SOLVE_SCRIPT)) {
        faults.add("wrong/" + wrong.getKey() + " has no " + RewardTerms.SOLVE_SCRIPT + ". Add it.");
      } else if (grader.tryOut(wrong.getValue(), OutputStream.nullOutputStream()).passed()) {
        faults.add("wrong/" + wrong.getKey() + " passes. Add a test that it fails.");
      }
    }
    notes.add("it is graded by a reward file, in the files of the agent's container");
    return new TaskCheck(
        content.task().id(), faults.isEmpty(), 0, 1, content.wrong().size(), faults, notes);
  }

  private Verdict grade(Exam exam, Baseline baseline, FileTree overStubs) throws IOException {
    return bench
        .grader()
        .grade(
            exam,
            baseline,
            content.solutionOf(overStubs),
            Scope.ALL,
            OutputStream.nullOutputStream());
  }

  private void referencePassesEveryTime(Exam exam, Baseline baseline, int repeat)
      throws IOException {
    int failures = 0;
    Set<String> causes = new LinkedHashSet<>();
    for (int i = 0; i < repeat; i++) {
      Verdict verdict = grade(exam, baseline, content.reference());
      Verdict.Shortfall shortfall = verdict.shortfall();
      if (shortfall != null) {
        failures++;
        List<String> failed = names(verdict, test -> test.status() == TestStatus.FAILED);
        causes.addAll(failed.isEmpty() ? List.of(shortfall.message()) : failed);
      }
    }
    if (failures > 0) {
      faults.add(
          "the reference is flaky: it failed %d of %d runs, in %s"
              .formatted(failures, repeat, Wording.list(causes, MOST_NAMED)));
    }
  }

  private void referencePassesInPublic(Exam exam, Baseline baseline) throws IOException {
    FileTree solution = content.solutionOf(content.reference());
    Verdict.Shortfall shortfall =
        bench
            .grader()
            .grade(exam, baseline, solution, Scope.PUBLIC, OutputStream.nullOutputStream())
            .shortfall();
    if (shortfall != null) {
      // A right solution may break tests that the hidden ones replace.
      (content.outdated().isEmpty() ? faults : notes)
          .add(
              "the reference fails without the hidden files, as an agent would run it: "
                  + shortfall.message());
    }
  }

  private void stubScoresZero(Exam exam, Baseline baseline) throws IOException {
    Verdict verdict = grade(exam, baseline, FileTree.EMPTY);
    if (verdict.score() > 0) {
      faults.add(
          "the untouched stub scores above 0, so a test passes on it only now and then, among: "
              + Wording.list(
                  names(verdict, test -> test.status() == TestStatus.PASSED), MOST_NAMED));
    }
  }

  private void wrongSolutionsFail(Exam exam, Baseline baseline) throws IOException {
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      String folder = "wrong/" + wrong.getKey();
      List<String> strays = Solution.outOfReach(wrong.getValue(), content, toolchain);
      if (!strays.isEmpty()) {
        faults.add(
            folder
                + "/"
                + strays.getFirst()
                + " is neither a stub nor a source file that an agent could add.");
        continue;
      }
      Verdict verdict = grade(exam, baseline, wrong.getValue());
      List<String> failedInPublic =
          names(verdict, test -> !test.hidden() && test.status() != TestStatus.PASSED);
      if (verdict.passed()) {
        faults.add(folder + " passes. Add a test that it fails.");
      } else if (!failedInPublic.isEmpty()) {
        notes.add(
            "%s does not pass the public tests (%s), so it says nothing of the hidden ones"
                .formatted(folder, Wording.list(failedInPublic, MOST_NAMED)));
      }
    }
  }

  private void hiddenFilesRun(Exam exam, Baseline baseline) throws IOException {
    boolean canariesWork = baseline.canaries().stream().anyMatch(CanaryOutcome::passed);
    for (String path : content.hiddenTests().paths()) {
      List<CanaryOutcome> canaries =
          baseline.canaries().stream().filter(canary -> canary.file().equals(path)).toList();
      // A tree's hidden files may be data, helpers, or tests that its command does not select.
      boolean tree = content.tree().isPresent();
      boolean runs =
          (canariesWork && !canaries.isEmpty())
              ? canaries.stream().anyMatch(CanaryOutcome::passed)
              : tree || breaksWhenSpoiled(exam, baseline, path);
      if (!runs) {
        (tree ? notes : faults)
            .add(
                "the hidden test file "
                    + path
                    + " never runs. Check the test command and the build file.");
      }
    }
  }

  private void testsCount(Baseline baseline) {
    if (!baseline.skipped().isEmpty()) {
      notes.add(
          "the reference skips "
              + Wording.list(baseline.skipped(), MOST_NAMED)
              + ", so no agent has to pass that");
    }
    boolean perTest =
        requireNonNullElse(content.task().validation().report(), toolchain.report())
            != ReportFormat.EXIT_CODE;
    if (perTest
        && content.outdated().isEmpty()
        && !content.hiddenTests().paths().isEmpty()
        && baseline.tests().stream().noneMatch(Baseline.Expected::hidden)) {
      faults.add(
          "the reference passes no test from "
              + Wording.list(content.hiddenTests().paths(), MOST_NAMED)
              + ". Add one there, and do not skip it.");
    }
  }

  private boolean breaksWhenSpoiled(Exam exam, Baseline baseline, String path) throws IOException {
    TaskContent spoiled =
        content.withHiddenTests(content.hiddenTests().with(FileTree.of(Map.of(path, RUBBISH))));
    return !grade(new Exam(spoiled, exam.kit(), exam.timeout()), baseline, content.reference())
        .passed();
  }

  private void nothingHiddenIsVisible(Exam exam) {
    if (content.tree().isPresent()) {
      noHiddenTestIsInTheTree();
      return;
    }
    FileTree visible = exam.kit().files().with(content.visible());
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

  private static List<String> names(Verdict verdict, Predicate<Verdict.TestResult> which) {
    return verdict.tests().stream().filter(which).map(Verdict.TestResult::name).toList();
  }
}
