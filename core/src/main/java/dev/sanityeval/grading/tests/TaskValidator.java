package dev.sanityeval.grading.tests;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TestReportFormat;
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
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The checks of {@code task check} on a task that tests grade. */
public final class TaskValidator {
  /** Ends a script with an error, and is a syntax error to anything that parses before it runs. */
  static final FileData BROKEN_FILE = FileData.of("exit 97\n)( this file must run\n");

  private final TestSuite suite;
  private final TestBaseline baseline;
  private final WorkspaceLayout layout;
  private final TaskContent content;
  private final Toolchain toolchain;
  private final List<String> problems = new ArrayList<>();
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
      problems.add(TaskCheckResult.faultOf(e));
    }
    List<TestBaseline.Expected> tests = baseline.tests();
    long hidden = tests.stream().filter(TestBaseline.Expected::hidden).count();
    return new TaskCheckResult(
        content.task().id(),
        problems.isEmpty(),
        tests.size() - hidden,
        hidden,
        content.wrong().size(),
        baseline.defence().describe(tests.size(), !baseline.requiredCanaries().isEmpty()),
        problems,
        notes);
  }

  /** The problems that show without a run. */
  public List<String> leaks() {
    nothingHiddenIsVisible();
    return problems;
  }

  private Verdict grade(TestSuite by, FileTree overlay, TestScope scope) throws IOException {
    return by.grade(layout.solutionOf(overlay), scope, OutputStream.nullOutputStream());
  }

  private void referencePassesEveryTime(int repeat) throws IOException {
    int failures = 0;
    Set<String> causes = new LinkedHashSet<>();
    for (int i = 0; i < repeat; i++) {
      Verdict verdict = grade(suite, content.reference(), TestScope.ALL);
      Verdict.FailureReason failure = verdict.failure();
      if (failure != null) {
        failures++;
        List<String> failed = names(verdict, test -> test.status() == TestStatus.FAILED);
        causes.addAll(failed.isEmpty() ? List.of(failure.message()) : failed);
      }
    }
    if (failures > 0) {
      problems.add(
          "the reference is flaky: it failed %d of %d runs, in %s"
              .formatted(failures, repeat, list(causes)));
    }
  }

  private void referencePassesInPublic() throws IOException {
    Verdict.FailureReason failure = grade(suite, content.reference(), TestScope.PUBLIC).failure();
    if (failure != null) {
      // A right solution may break tests that the hidden ones replace.
      String text = "the reference fails without the hidden files, as an agent would run it: ";
      (content.replacesTests() ? notes : problems).add(text + failure.message());
    }
  }

  private void stubScoresZero() throws IOException {
    Verdict verdict = grade(suite, FileTree.EMPTY, TestScope.ALL);
    if (verdict.score() > 0) {
      problems.add(
          "the untouched stub scores above 0, so a test passes on it only now and then, among: "
              + list(names(verdict, test -> test.status() == TestStatus.PASSED)));
    }
  }

  private void wrongSolutionsFail() throws IOException {
    for (Map.Entry<String, FileTree> wrong : content.wrong().entrySet()) {
      String folder = "wrong/" + wrong.getKey();
      List<String> uncollectable = layout.uncollectable(wrong.getValue());
      if (!uncollectable.isEmpty()) {
        String file = folder + "/" + uncollectable.getFirst();
        problems.add(file + " is neither a stub nor a file that an agent could add.");
        continue;
      }
      Verdict verdict = grade(suite, wrong.getValue(), TestScope.ALL);
      List<String> failedInPublic =
          names(verdict, test -> !test.hidden() && test.status() != TestStatus.PASSED);
      if (verdict.passed()) {
        problems.add(folder + " passes. Add a test that it fails.");
      } else if (!failedInPublic.isEmpty()) {
        notes.add(
            "%s does not pass the public tests (%s), so it says nothing of the hidden ones"
                .formatted(folder, list(failedInPublic)));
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
              : tree || failsWhenBroken(path);
      if (!runs) {
        String fix = "Check the test command and the build file.";
        (tree ? notes : problems).add("the hidden test file " + path + " never runs. " + fix);
      }
    }
  }

  private void testsCount() {
    if (!baseline.skipped().isEmpty()) {
      notes.add(
          "the reference skips " + list(baseline.skipped()) + ", so no agent has to pass that");
    }
    boolean perTest =
        requireNonNullElse(suite.task().spec().report(), toolchain.report())
            != TestReportFormat.EXIT_CODE;
    if (perTest
        && !content.replacesTests()
        && !content.hiddenTests().paths().isEmpty()
        && baseline.tests().stream().noneMatch(TestBaseline.Expected::hidden)) {
      String files = list(content.hiddenTests().paths());
      problems.add(
          "the reference passes no test from " + files + ". Add one there, and do not skip it.");
    }
  }

  private boolean failsWhenBroken(String path) throws IOException {
    TaskContent broken =
        content.withHiddenTests(content.hiddenTests().with(FileTree.of(Map.of(path, BROKEN_FILE))));
    TestSuite brokenSuite = suite.with(broken, suite.task().timeout());
    return !grade(brokenSuite, content.reference(), TestScope.ALL).passed();
  }

  private void nothingHiddenIsVisible() {
    if (content.task().workspace() instanceof WorkspaceSpec.Tree) {
      noHiddenTestIsInTheTree();
      return;
    }
    FileTree visible = suite.task().installed().files().with(content.visible());
    BiConsumer<String, FileData> findCopies =
        (source, hidden) -> {
          String text = flatten(hidden);
          visible.files().entrySet().stream()
              .filter(file -> !text.isEmpty() && flatten(file.getValue()).contains(text))
              // A reference may do no more than take lines out of its stub.
              .filter(file -> !source.equals("solution/" + file.getKey()))
              .forEach(file ->
                  problems.add(file.getKey() + ", which the agent gets, holds all of " + source));
        };
    content.hiddenTests().files().forEach(findCopies);
    for (var file : content.reference().files().entrySet()) {
      FileData stub = content.stubs().files().get(file.getKey());
      if (stub == null || !flatten(stub).equals(flatten(file.getValue()))) {
        findCopies.accept("solution/" + file.getKey(), file.getValue());
      }
    }
  }

  /** In a tree, a solution's file or a protected test may well have been moved from elsewhere. */
  private void noHiddenTestIsInTheTree() {
    Map<String, String> hidden = new HashMap<>();
    for (var test : content.hiddenTests().files().entrySet()) {
      FileData file = test.getValue();
      if (toolchain.sources().isCode(Path.of(test.getKey()))
          && !file.isLink()
          && !flatten(file).isEmpty()) {
        hidden.put(flatten(file), test.getKey());
      }
    }
    for (var file : content.stubs().without(content.outdated()::contains).files().entrySet()) {
      String source = hidden.isEmpty() ? null : hidden.get(flatten(file.getValue()));
      if (source != null) {
        problems.add(file.getKey() + ", which the agent gets, holds all of " + source);
      }
    }
  }

  /** So that a copy is found even where it was indented. */
  private static String flatten(FileData file) {
    return file.text().replaceAll("\\s+", " ").strip();
  }

  private static List<String> names(Verdict verdict, Predicate<TestResult> which) {
    return verdict.tests().stream().filter(which).map(TestResult::name).toList();
  }

  private static String list(Collection<String> names) {
    return Wording.list(names, 5);
  }
}
