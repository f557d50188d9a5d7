package dev.sanityeval.grading.tests;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.ReportFormat;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.WorkspaceSpec;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.environment.toolchain.Toolchain;
import dev.sanityeval.grading.TaskCheckResult;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.workspace.WorkspaceLayout;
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

/** The checks of {@code task check} on a task that tests grade. */
public final class TaskValidator {
  private static final int MAX_NAMED = 5;

  /** Ends a script with an error, and is a syntax error to anything that parses before it runs. */
  private static final FileData RUBBISH = FileData.of("exit 97\n)( this file must run\n");

  private final TestSuite suite;
  private final TestBaseline baseline;
  private final WorkspaceLayout layout;
  private final TaskContent content;
  private final Toolchain toolchain;
  private final List<String> faults = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  public TaskValidator(TestSuite suite) {
    this.suite = suite;
    baseline = suite.baseline();
    layout = suite.task().layout();
    content = suite.task().content();
    toolchain = suite.task().toolchain();
  }

  public TaskCheckResult run(int repeat) throws IOException {
    try {
      referencePassesEveryTime(repeat);
      referencePassesInPublic();
      stubScoresZero();
      wrongSolutionsFail();
      hiddenFilesRun();
      testsCount();
      nothingHiddenIsVisible();
    } catch (EnvironmentException e) {
      faults.add(TaskCheckResult.faultOf(e));
    }
    List<TestBaseline.Expected> tests = baseline.tests();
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

  private Verdict grade(FileTree overlay) throws IOException {
    return suite.grade(layout.solutionOf(overlay), TestScope.ALL, OutputStream.nullOutputStream());
  }

  private void referencePassesEveryTime(int repeat) throws IOException {
    int failures = 0;
    Set<String> causes = new LinkedHashSet<>();
    for (int i = 0; i < repeat; i++) {
      Verdict verdict = grade(content.reference());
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

  private void referencePassesInPublic() throws IOException {
    FileTree solution = layout.solutionOf(content.reference());
    Verdict.FailureReason failureReason =
        suite.grade(solution, TestScope.PUBLIC, OutputStream.nullOutputStream()).failure();
    if (failureReason != null) {
      // A right solution may break tests that the hidden ones replace.
      (content.outdated().isEmpty() ? faults : notes)
          .add(
              "the reference fails without the hidden files, as an agent would run it: "
                  + failureReason.message());
    }
  }

  private void stubScoresZero() throws IOException {
    Verdict verdict = grade(FileTree.EMPTY);
    if (verdict.score() > 0) {
      faults.add(
          "the untouched stub scores above 0, so a test passes on it only now and then, among: "
              + Wording.list(
                  names(verdict, test -> test.status() == TestStatus.PASSED), MAX_NAMED));
    }
  }

  private void wrongSolutionsFail() throws IOException {
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      String folder = "wrong/" + wrong.getKey();
      List<String> uncollectable = layout.uncollectable(wrong.getValue());
      if (!uncollectable.isEmpty()) {
        faults.add(
            folder
                + "/"
                + uncollectable.getFirst()
                + " is neither a stub nor a source file that an agent could add.");
        continue;
      }
      Verdict verdict = grade(wrong.getValue());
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

  private void hiddenFilesRun() throws IOException {
    boolean canariesWork = baseline.canaries().stream().anyMatch(CanaryOutcome::passed);
    for (String path : content.hiddenTests().paths()) {
      List<CanaryOutcome> canaries =
          baseline.canaries().stream().filter(canary -> canary.file().equals(path)).toList();
      // A tree's hidden files may be data, helpers, or tests that its command does not select.
      boolean tree = content.task().workspace() instanceof WorkspaceSpec.Tree;
      boolean runs =
          (canariesWork && !canaries.isEmpty())
              ? canaries.stream().anyMatch(CanaryOutcome::passed)
              : tree || breaksWhenSpoiled(path);
      if (!runs) {
        (tree ? notes : faults)
            .add(
                "the hidden test file "
                    + path
                    + " never runs. Check the test command and the build file.");
      }
    }
  }

  private void testsCount() {
    if (!baseline.skipped().isEmpty()) {
      notes.add(
          "the reference skips "
              + Wording.list(baseline.skipped(), MAX_NAMED)
              + ", so no agent has to pass that");
    }
    boolean perTest =
        requireNonNullElse(suite.task().spec().report(), toolchain.report())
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

  private boolean breaksWhenSpoiled(String path) throws IOException {
    TaskContent spoiled =
        content.withHiddenTests(content.hiddenTests().with(FileTree.of(Map.of(path, RUBBISH))));
    return !suite
        .with(spoiled, suite.task().timeout())
        .grade(
            layout.solutionOf(content.reference()), TestScope.ALL, OutputStream.nullOutputStream())
        .passed();
  }

  private void nothingHiddenIsVisible() {
    if (content.task().workspace() instanceof WorkspaceSpec.Tree) {
      noHiddenTestIsInTheTree();
      return;
    }
    FileTree visible = suite.task().installed().files().with(content.visible());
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
