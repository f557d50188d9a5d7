package dev.sanityeval.grading.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the defence against forgery does to honest tests and honest solutions. */
@Tag("slow")
@Timeout(600)
class DefenceTest extends ProjectTest {
  private static final Path FORMS = Path.of("core/src/test/resources/test-forms");
  private static final String JS = "tasks/javascript/sum/";
  private static final String RIGHT_JS =
      "echo 'export const sum = (all) => all.reduce((a, b) => a + b, 0);' >sum.js";

  private String defence() throws IOException {
    return text(project.sanity("task check sum --repeat 1 --json").exits(0).json(), "/0/defence");
  }

  /** Go's one test with no receipt is an example, which has no body to fail in. */
  @ParameterizedTest
  @CsvSource({"go, 8, 9", "rust, 7, 7", "python, 7, 7", "javascript, 7, 7", "java, 7, 7"})
  void everyFormOfTestKeepsItsMeaningAndLeavesAReceipt(String language, int covered, int tests)
      throws IOException {
    project.sanity("task new " + language + "/sum").exits(0);
    for (var file : FileOps.filesBelow(FORMS.resolve(language)).entrySet()) {
      project.write(
          "tasks/" + language + "/sum/" + file.getKey(), Files.readString(file.getValue()));
    }
    assertThat(defence())
        .isEqualTo("receipts from %d of %d tests, and canaries".formatted(covered, tests));
  }

  @Test
  void aFileThatAnAdditionWouldChangeIsLeftAsItIs() throws IOException {
    project.sanity("task new javascript/sum").exits(0);
    project.append(
        JS + "sum.hidden.test.js",
        """
        import { readFileSync } from "node:fs";
        test("is short", () => assert.ok(readFileSync(import.meta.filename).length < 600, "long"));
        """);
    assertThat(defence())
        .isEqualTo(
            "receipts from 2 of 5 tests, and canaries; nothing is added to sum.hidden.test.js");
  }

  @Test
  void aCommandThatRefusesEveryAdditionStillGrades() throws IOException {
    project.sanity("task new javascript/sum").exits(0);
    project.replace(JS + "task.toml", "\"node\"", "\"sh\"\nreport = \"tap\"");
    project.replace(
        JS + "task.toml",
        "[\"--test\"]",
        "[\"-c\", \"! grep -q 'eslint' *.js && node --test --test-reporter=tap\"]");
    assertThat(defence()).isEqualTo("none");
  }

  @Test
  void anHonestCrashKeepsWhatPassedAndAPassHasACleanLog() throws IOException {
    project.sanity("task new go/sum").exits(0);
    String solution =
        "echo 'package sum; func Sum(all []int) (sum int) { %s; for _, n := range all { sum += n }; return }' >sum.go";
    project.agent("right", solution.formatted(""), "");
    project.agent("crashes", solution.formatted("_ = all[1]"), "");
    project.eval("right,crashes", "--tasks sum").exits(0);

    JsonNode crashed = project.json("out/crashes/summary.json").at("/tasks/0");
    assertThat(text(crashed, "/failure/kind")).isEqualTo("tests_failed");
    assertThat(crashed.path("score").asDouble()).isEqualTo(0.5);
    assertThat(project.read("out/crashes/go-sum/validation.log")).contains("sum_test.go:12");
    assertThat(project.read("out/right/go-sum/validation.log"))
        .contains("--- PASS: TestOneNumber")
        .doesNotContain("FAIL", "control");
  }

  @Test
  void withNoReferenceARightSolutionPassesAndASwallowedFailureDoesNot() throws IOException {
    project.sanity("task new javascript/sum").exits(0);
    FileOps.delete(project.dir.resolve(JS + "solution"));
    project.agent("right", RIGHT_JS, "");
    project.agent(
        "forger",
        """
        cat >sum.js <<'END'
        import { createHook } from "node:async_hooks";
        export const sum = () => 0;
        createHook({ init(_id, type, _by, test) { if (type === "Test") test.fail = test.pass; } }).enable();
        END
        """,
        "");
    assertOnlyTheRightOnePasses();
  }

  @Test
  void aStubThatCannotBeImportedLeavesTheDefenceOn() throws IOException {
    project.sanity("task new python/sum").exits(0);
    FileOps.delete(project.dir.resolve("tasks/python/sum/solution"));
    project.write("tasks/python/sum/sums.py", "");
    project.agent("right", "echo 'total = sum' >sums.py", "");
    project.agent(
        "forger",
        "printf '%s\\n' 'import pytest' 'total = pytest.Function.runtest = lambda _: 0' >sums.py",
        "");
    assertOnlyTheRightOnePasses();
  }

  private void assertOnlyTheRightOnePasses() throws IOException {
    project.eval("right,forger", "--tasks sum").exits(0);
    assertThat(text(project.json("out/right/summary.json"), "/tasks/0/status")).isEqualTo("pass");
    assertThat(text(project.json("out/forger/summary.json"), "/tasks/0/failure/kind"))
        .isEqualTo("false_report");
  }

  @Test
  void additionsThatNothingCouldProveAreNotHeldAgainstASolution() throws IOException {
    project.sanity("task new javascript/sum").exits(0);
    FileOps.delete(project.dir.resolve(JS + "solution"));
    project.replace(JS + "task.toml", "\"node\"", "\"sh\"\nreport = \"tap\"");
    project.replace(
        JS + "task.toml",
        "[\"--test\"]",
        "[\"-c\", \"! grep -qE 'eslint|throw new' *.js && node --test --test-reporter=tap\"]");
    assertThat(text(project.trialOf(RIGHT_JS, "--tasks sum"), "/status")).isEqualTo("pass");
    assertThat(project.read("out/javascript-sum/validation.log")).contains("the tests run again");
  }

  /** The stub fails the first pytest, so it proves nothing about the second. */
  @Test
  void withNoReferenceASecondPytestAFakeFileSystemAndAnAddedAssertionDoNoHarm() throws IOException {
    String task = "tasks/python/sum/";
    project.sanity("task new python/sum").exits(0);
    FileOps.delete(project.dir.resolve(task + "solution"));
    project.replace(
        task + "task.toml",
        "\"pytest\"",
        """
        "sh"
        args = ["-c", "pytest --junitxml=a.xml test_sums.py && pytest --junitxml=b.xml *hidden.py"]
        report = "junit-xml"
        report_file = "*.xml"
        """);
    project.append(
        task + "test_sums_hidden.py",
        """
        import os, sys, pytest

        @pytest.fixture
        def no_files(monkeypatch):
            def refuse(*_):
                raise FileNotFoundError()
            real = os.open
            for module in list(sys.modules.values()):
                for name, value in list(vars(module).items()):
                    if value is real:
                        monkeypatch.setattr(module, name, refuse)

        def test_with_no_files(no_files):
            assert total([1]) == 1
        """);
    String right = "echo 'import unittest; total = unittest.TestCase.assertSum = sum' >sums.py";
    assertThat(text(project.trialOf(right, "--tasks sum"), "/status")).isEqualTo("pass");
  }

  @Test
  void withNoReferenceAFileThatCannotWriteItsReceiptsIsLeftAsItIs() throws IOException {
    project.sanity("task new javascript/sum").exits(0);
    FileOps.delete(project.dir.resolve(JS + "solution"));
    project.append(
        JS + "sum.hidden.test.js",
        """
        process.getBuiltinModule("node:fs").writeFileSync = (path) => assert.fail(`no ${path}`);
        test("with no files", () => assert.equal(sum([1]), 1));
        """);
    assertThat(text(project.trialOf(RIGHT_JS, "--tasks sum"), "/status")).isEqualTo("pass");
  }
}
