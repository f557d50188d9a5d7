package dev.sanityeval.authoring.git;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.authoring.draft.TaskDraft;
import dev.sanityeval.authoring.prompt.FairPrompt;
import dev.sanityeval.authoring.prompt.PromptRewriter;
import dev.sanityeval.domain.task.TaskContent;
import dev.sanityeval.domain.task.TreePatch;
import dev.sanityeval.domain.task.WorkspaceSpec.Tree;
import dev.sanityeval.grading.tests.TaskValidator;
import dev.sanityeval.grading.tests.TestSuite;
import dev.sanityeval.grading.tests.TestSurvey;
import dev.sanityeval.grading.workspace.EditablePaths;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one change into a task, and keeps it if it is sound. Several threads may use it. */
final class TaskMiner {
  /** Any other failure is the machine's, and would meet every change. */
  static final Set<FailureKind> PROJECTS_FAULTS =
      Set.of(
          FailureKind.SETUP_FAILED,
          FailureKind.INSTALL_FAILED,
          FailureKind.TOOLCHAIN_FAILED,
          FailureKind.RUNNER_MISSING,
          FailureKind.REFERENCE_FAILED,
          FailureKind.UNSOUND_TASK);

  private final MiningTools tools;
  private final GitOptions options;
  private final NewestCommitCheck.Result newest;
  private final @Nullable PromptRewriter rewriter;

  TaskMiner(MiningTools tools, NewestCommitCheck.Result newest, @Nullable PromptRewriter rewriter) {
    this.tools = tools;
    this.newest = newest;
    this.rewriter = rewriter;
    options = tools.options();
  }

  private String slug(Change change) {
    return options.name() + "-" + change.commit().shortId();
  }

  CommitOutcome mine(Change change) throws IOException, Skip {
    String id = newest.setup().toolchain().name() + "/" + slug(change);
    if (TaskDraft.exists(options.output(), id)) {
      return CommitOutcome.kept(change, id, List.of("it was there already, and is left as it is"));
    }
    try {
      ChangedFiles files = new ChangedFiles(change, tools.source(), newest.way());
      FairPrompt prompt = promptFor(change, files, options);
      tools
          .services()
          .notices()
          .info(
              "Trying %s \"%s\""
                  .formatted(change.commit().shortId(), Wording.shorten(change.title(), 60)));
      List<String> notes = writeAndProve(change, files, prompt);
      return CommitOutcome.kept(change, files.setup.toolchain().name() + "/" + slug(change), notes);
    } catch (InputException e) {
      throw new Skip(SkipReason.UNUSABLE_FILES, String.join(" ", e.problems()));
    } catch (EnvironmentException e) {
      if (!PROJECTS_FAULTS.contains(e.kind())) {
        throw e;
      }
      throw skipFor(e);
    }
  }

  /**
   * @throws Skip if what can be told without a run rules the change out
   */
  static FairPrompt promptFor(Change change, ChangedFiles files, GitOptions options) throws Skip {
    if (!files.changesCode()) {
      throw new Skip(
          SkipReason.NO_SOURCE_CHANGE, "it changes only tests, comments and dependencies");
    }
    boolean keepsAll = options.keepUnclear() || options.rewrite() != null;
    FairPrompt prompt = new FairPrompt(change.message(), files.diff, keepsAll);
    if (!keepsAll && prompt.whyUnclear().isPresent()) {
      throw new Skip(SkipReason.UNCLEAR, prompt.whyUnclear().get());
    }
    if (!prompt.leftOut().isEmpty() && !prompt.keepsNewTests()) {
      throw new Skip(
          SkipReason.UNFAIR_TESTS, "no new test is left without " + prompt.leftOut().getFirst());
    }
    if (prompt.hiddenTests().paths().isEmpty()) {
      throw new Skip(SkipReason.NO_TEST_CHANGE, "it adds and edits no test");
    }
    return prompt;
  }

  private static Skip skipFor(EnvironmentException e) {
    EnvironmentException.Detail detail = e.detail();
    String text = detail == null ? e.getMessage().replaceFirst("\\.$", "") : detail.text();
    return switch (e.kind()) {
      case UNSOUND_TASK -> new Skip(SkipReason.UNSOUND, text, e.log());
      case REFERENCE_FAILED ->
          new Skip(SkipReason.TESTS_FAIL, "its tests do not pass after it: " + text, e.log());
      case SETUP_FAILED ->
          new Skip(
              SkipReason.SETUP_FAILED,
              (detail == null ? "" : "its set-up ")
                  + text
                  + FailureCauses.ofSetup(e.log()).map(". "::concat).orElse(""),
              e.log());
      default -> new Skip(SkipReason.SETUP_FAILED, text, e.log());
    };
  }

  /** Returns the notes for the user. */
  private List<String> writeAndProve(Change change, ChangedFiles files, FairPrompt prompt)
      throws IOException, Skip {
    List<String> paths =
        Stream.concat(files.workspace.paths().stream(), prompt.hiddenTests().paths().stream())
            .toList();
    var description =
        new MinedTask.Description(
            change.title(),
            "From commit %s. The workspace is %s.".formatted(change.commit().id(), change.base()),
            files.roles.editable(),
            files.roles.tests(paths),
            files.outdated(),
            newest.testSeconds());
    try (MinedTask task =
        new MinedTask(options.output(), tools.shared(), slug(change), files.setup, description)) {
      TestSurvey survey = tools.survey(write(task, change, files, prompt));
      TestSelection selection = TestSelection.of(survey, prompt, options.repeat());
      List<String> notes = new ArrayList<>();
      if (rewriter != null) {
        rewrite(task, files, prompt, notes);
      } else {
        prompt.whyUnclear().ifPresent(why -> notes.add("the prompt may be unclear: " + why));
      }
      Set<String> ignored = prove(task, survey, selection);
      task.keep();

      if (!ignored.isEmpty()) {
        notes.add(
            "%s not count, being red, flaky or part of the fix: %s"
                .formatted(
                    Wording.count(ignored.size(), "test") + (ignored.size() == 1 ? " does" : " do"),
                    TestSelection.names(ignored)));
      }
      prompt.leftOut().stream().limit(5).forEach(what -> notes.add("left out " + what));
      files.setup.runtimes().stream()
          .filter(one -> !one.exact())
          .forEach(one -> notes.add("it runs on " + one.describe()));
      if (!files.base.missing().isEmpty()) {
        notes.add("its workspace lacks " + Wording.list(files.base.missing(), 3));
      }
      return notes;
    }
  }

  private TaskContent write(MinedTask task, Change change, ChangedFiles files, FairPrompt prompt)
      throws IOException, Skip {
    task.share(Tree.WORKSPACE, files.workspace);
    task.share(Tree.HISTORY, tools.history(requireNonNull(change.base()), files.base, files.setup));
    task.write(Tree.HIDDEN, files.hidden(prompt.hiddenTests()));
    task.write(Tree.HIDDEN_INLINE, files.hiddenInline(prompt.hiddenTests()));
    task.writePrompt(prompt.text() + givenSection(files));
    TaskContent content = task.load(Set.of(), false);
    var editable =
        new EditablePaths(content, (Tree) content.task().workspace(), files.setup.toolchain());
    TreePatch reference = files.reference(editable);
    if (reference.paths().isEmpty()) {
      throw new Skip(
          SkipReason.NO_SOURCE_CHANGE,
          "toolchain "
              + files.setup.toolchain().name()
              + " counts none of its new files as source");
    }
    task.write("solution", reference.stored());
    return task.load(Set.of(), false);
  }

  private static String givenSection(ChangedFiles files) {
    return files.given.isEmpty()
        ? ""
        : "\n## Dependencies\n\nThese files are updated for this task already, and what they declare is installed: %s.\n"
            .formatted(Wording.list(files.given, 10));
  }

  private void rewrite(MinedTask task, ChangedFiles files, FairPrompt prompt, List<String> notes)
      throws IOException, Skip {
    Optional<String> rewritten = requireNonNull(rewriter).rewrite(prompt, files.diff);
    String failure = "the model's prompts were blank or quoted the fix";
    if (rewritten.isPresent()) {
      task.writePrompt(rewritten.get() + givenSection(files));
      notes.add("the prompt is model-written");
    } else if (prompt.whyUnclear().isPresent() && !options.keepUnclear()) {
      throw new Skip(SkipReason.UNCLEAR, prompt.whyUnclear().get() + ", and " + failure);
    } else {
      notes.add(failure + ", so the commit's message stays");
    }
  }

  /** Returns the tests that the finished task ignores. */
  private Set<String> prove(MinedTask task, TestSurvey survey, TestSelection selection)
      throws IOException, Skip {
    Set<String> ignored = new TreeSet<>(selection.ignored());
    TestSuite suite = survey.prove(task.load(ignored, selection.exitSaysNothing()));
    Set<String> ofReference = survey.broughtByReference(suite);
    if (ofReference.containsAll(survey.fixed())) {
      throw new Skip(
          SkipReason.UNSOUND,
          "its tests run only with its own source, so another solution might lack them: "
              + TestSelection.names(ofReference));
    }
    if (ignored.addAll(ofReference)) {
      suite = survey.prove(task.load(ignored, selection.exitSaysNothing()));
    }
    List<String> leaks = new TaskValidator(suite).leaks();
    if (!leaks.isEmpty()) {
      throw new Skip(SkipReason.UNSOUND, leaks.getFirst());
    }
    return ignored;
  }
}
