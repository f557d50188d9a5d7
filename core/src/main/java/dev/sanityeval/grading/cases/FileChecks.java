package dev.sanityeval.grading.cases;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The assertions on the workspace as the agent left it. */
final class FileChecks {
  private FileChecks() {}

  /** {@code file_exists}: a file, a folder or a link. */
  record Exists(String path) implements AssertionCheck {
    @Override
    public Optional<String> watchedPath() {
      return Optional.of(path);
    }

    @Override
    public Expectation expectation(RunConditions runConditions) {
      return new Expectation(path, "exist");
    }

    @Override
    public CheckResult look(CaseEvidence evidence) {
      boolean there = evidence.snapshot().has(path);
      return CheckResult.of(there, there ? path + " exists" : evidence.snapshot().absence(path));
    }
  }

  /** {@code file_contains}. */
  record Contains(String path, TextMatcher matcher) implements AssertionCheck {
    @Override
    public Optional<String> watchedPath() {
      return Optional.of(path);
    }

    @Override
    public Expectation expectation(RunConditions runConditions) {
      return new Expectation(path, matcher.predicate());
    }

    @Override
    public CheckResult look(CaseEvidence evidence) {
      return read(evidence, path, text -> matcher.look(path, text));
    }
  }

  /** Looks at a file's text, if there is such a file. */
  static CheckResult read(CaseEvidence evidence, String path, Function<String, CheckResult> look) {
    FileData file = evidence.snapshot().files().files().get(path);
    return file == null
        ? new CheckResult(CheckResult.Truth.VOID, evidence.snapshot().whyUnreadable(path))
        : look.apply(file.text().replaceFirst("^\\uFEFF", ""));
  }

  /**
   * {@code file_unchanged}: a fixture, or a folder of them, to which nothing may be added either.
   */
  record Unchanged(String path, FileTree fixtures) implements AssertionCheck {
    @Override
    public Optional<String> watchedPath() {
      return Optional.of(path);
    }

    @Override
    public Expectation expectation(RunConditions runConditions) {
      return new Expectation(path, "be unchanged");
    }

    @Override
    public CheckResult look(CaseEvidence evidence) {
      WorkspaceSnapshot snapshot = evidence.snapshot();
      List<String> others = snapshot.othersAt(path);
      List<String> changes = new ArrayList<>();
      for (String file : fixtures.with(snapshot.files()).paths()) {
        if (!file.equals(path) && !file.startsWith(path + "/")) {
          continue;
        }
        FileData before = fixtures.files().get(file);
        FileData after = snapshot.files().files().get(file);
        if (before == null || after == null) {
          changes.add(
              file
                  + (before == null
                      ? " was added"
                      : snapshot.has(file) ? " was replaced" : " was deleted"));
        } else if (!Arrays.equals(before.bytes(), after.bytes())) {
          changes.add(file + " was edited at line " + firstDifference(before, after));
        }
      }
      others.stream()
          .filter(other -> !fixtures.has(other) && !fixtures.hasBelow(other.replaceFirst("/$", "")))
          .forEach(other -> changes.add(other + " was added"));
      return CheckResult.of(
          changes.isEmpty(), changes.isEmpty() ? path + " is unchanged" : Wording.list(changes, 5));
    }

    private static long firstDifference(FileData before, FileData after) {
      byte[] bytes = before.bytes();
      return 1
          + IntStream.range(0, Arrays.mismatch(bytes, after.bytes()))
              .filter(at -> bytes[at] == '\n')
              .count();
    }
  }

  /**
   * {@code command_succeeds}.
   *
   * @param fixtures laid over the agent's files, so that it can neither see nor edit them
   */
  record Succeeds(String command, FileTree fixtures, ModeLimit timeout) implements AssertionCheck {
    private static final int OUTPUT_SHOWN = 400;

    @Override
    public Expectation expectation(RunConditions runConditions) {
      return new Expectation("`" + Wording.shorten(command.strip(), 200) + "`", "succeed");
    }

    @Override
    public CheckResult look(CaseEvidence evidence) throws IOException {
      Map<String, FileData> files = new HashMap<>(evidence.snapshot().files().files());
      files.keySet().removeIf(fixtures::clashesWith);
      FileTree tree = FileTree.of(files).with(fixtures);
      CaseEvidence.CommandResult ran =
          evidence
              .commands()
              .run(
                  command,
                  tree,
                  evidence.snapshot().emptyFolders().stream()
                      .filter(folder -> !tree.clashesWith(folder))
                      .toList(),
                  timeout
                      .in(evidence.runConditions().mode())
                      .map(seconds -> Duration.ofSeconds(seconds.longValue())));
      String output = ran.output().strip();
      int cut = Math.max(0, output.length() - OUTPUT_SHOWN);
      List<String> lost = ran.succeeded() ? List.of() : evidence.snapshot().notKept();
      String actual =
          "it "
              + ran.ending()
              + (lost.isEmpty()
                  ? ""
                  : " (links, special files and what is over the limit are not copied for it: "
                      + Wording.list(lost, 3)
                      + ")")
              + (output.isEmpty() ? "" : (cut > 0 ? ": ..." : ": ") + output.substring(cut));
      return ran.finished()
          ? CheckResult.of(ran.succeeded(), actual)
          : new CheckResult(CheckResult.Truth.VOID, actual);
    }
  }
}
