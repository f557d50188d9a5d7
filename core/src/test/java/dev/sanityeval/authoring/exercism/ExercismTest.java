package dev.sanityeval.authoring.exercism;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import dev.sanityeval.results.FormatsTest;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.Exercises;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** {@code task import exercism}. */
class ExercismTest extends ProjectTest {
  private static final String IMPORT = "task import exercism tracks -o pack ";

  @Test
  void aWorkspaceHasTheStatementAndEveryTestButNoAnswer() throws IOException {
    Exercises.all(project);
    Outcome done = project.sanity(IMPORT + "--no-check --json").exits(0);
    assertThat(FormatsTest.closed("import").validate(done.out(), InputFormat.JSON)).isEmpty();
    assertThat(done.json().findValuesAsString("status")).hasSize(5).containsOnly("imported");

    for (String language : List.of("go", "java", "javascript", "python", "rust")) {
      project.sanity("init --tasks-dir pack %s/twice -o work/%1$s".formatted(language)).exits(0);
    }
    assertThat(project.filesWith("work", Exercises.ANSWER)).isEmpty();
    assertThat(project.filesWith("work", "gradle")).isEmpty();
    assertThat(project.read("work/go/README.md"))
        .isEqualTo(
            "# Introduction\n\nZoë counts.\n\n# Instructions\n\nDouble it.\n\n# More\n\nQuickly.\n");
    assertThat(project.read("work/python/data/words.txt")).isEqualTo("one\n");
    assertThat(project.read("pack/go/twice/task.toml"))
        .contains("test = [\"bonus_test.go\", \"twice_test.go\"]");
    assertThat(project.read("pack/rust/twice/task.toml"))
        .contains("support = [\"Cargo.toml\"]")
        .doesNotContain("[setup]");
    assertThat(project.read("pack/javascript/twice/task.toml"))
        .contains("jest@29.7.0")
        .doesNotContain("eslint");
    assertThat(FileOps.filesBelow(project.dir.resolve("pack/java/twice/solution")).keySet())
        .containsExactly("src/main/java/Adder.java", "src/main/java/Twice.java");
  }

  @Test
  void anAgentGetsTheCratesThatTheExampleUses() throws IOException {
    String manifest = "[package]\nname = \"twice\"\n[dependencies]\n# why\nrand = \"0.8\"\n";
    project.write(Exercises.rust(project) + ".meta/Cargo-example.toml", manifest);
    project.sanity(IMPORT + "--no-check").exits(0);
    assertThat(project.read("pack/rust/twice/Cargo.toml")).isEqualTo(manifest);
    assertThat(project.read("pack/rust/twice/task.toml")).contains("args = [\"fetch\"]");
  }

  @Test
  void eachFaultyExerciseIsNamedWithItsReasonAndLeavesNothingBehind() throws IOException {
    String good = Exercises.python(project, "good") + ".meta/config.json";
    project.write(good, "\uFEFF" + project.read(good).replace("\n", "\r\n"));
    project.write(Exercises.python(project, "damaged") + ".meta/config.json", "{");
    project.replace(
        Exercises.python(project, "climbs") + ".meta/config.json",
        ".meta/example.py",
        "../good/twice.py");
    project.replace(
        Exercises.python(project, "peeks") + ".meta/config.json",
        "twice_test.py",
        ".meta/example.py");
    Files.createSymbolicLink(
        project.dir.resolve(Exercises.python(project, "linked") + "more.py"),
        project.write("private.py", ""));
    Files.createSymbolicLink(
        project.dir.resolve(Exercises.python(project, "tells") + "more.py"),
        Path.of(".meta/example.py"));
    Files.delete(project.dir.resolve(Exercises.python(project, "mute") + ".docs/instructions.md"));
    project.write(
        Exercises.folder("cpp", "twice") + ".meta/config.json",
        "{\"files\": {\"solution\": [\"a.cpp\"], \"test\": [\"t.cpp\"], \"example\": [\"e.cpp\"]}}");

    assertThat(project.sanity(IMPORT + "--no-check").exits(0).out())
        .contains(
            "damaged/.meta/config.json: is not a JSON object",
            "\"../good/twice.py\" leaves the task's folder",
            "lists .meta/example.py, which is missing or is hidden from students",
            "linked/more.py: is a link out of the task's folder",
            "tells/more.py: is a link to an answer",
            "mute/.docs/instructions.md: is missing",
            "a.cpp is in none of the languages",
            "Imported: 1 of 8 exercises.");
    assertThat(FileOps.filesBelow(project.dir.resolve("pack")).keySet())
        .allMatch(path -> path.startsWith("python/good/"));
    project.sanity(IMPORT + "--no-check --language cpp").exits(1);
  }

  @Test
  void aSecondImportLeavesExistingTasksAsTheyAre() throws IOException {
    String first = Exercises.python(project, "first");
    Exercises.python(project, "second");
    project.sanity("task import exercism " + first + " -o pack --no-check").exits(0);
    project.write("pack/python/first/README.md", "Mine");
    assertThat(
            project
                .sanity(IMPORT + "--no-check --json")
                .exits(0)
                .json()
                .findValuesAsString("status"))
        .containsExactly("exists", "imported");
    assertThat(project.read("pack/python/first/README.md")).isEqualTo("Mine");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nowhere                        | is not a folder
          tasks                          | holds no exercise
          tracks --language pyton        | python
          tracks --exercises twise       | twice
          tracks --repeat 0              | must be 1 or more
          tracks -o tasks/shell/add/add.sh | is a file
          """)
  void wrongInputIsRefusedBeforeAnythingIsWritten(String words, String message) throws IOException {
    Exercises.python(project, "twice");
    assertThat(project.sanity("task import exercism " + words).exits(2).err()).contains(message);
    assertThat(project.has("tasks/python")).isFalse();
  }

  @Test
  @Tag("slow")
  @Timeout(900)
  void everyLanguageIsProvenWithItsSkippedTestOnAndUnsoundExercisesAreLeftOut() throws IOException {
    Exercises.all(project);
    project.write(Exercises.python(project, "solved") + "twice.py", "twice = lambda n: 2 * n\n");
    project.replace(Exercises.python(project, "wrong") + ".meta/example.py", "n + n", "n * n");

    JsonNode tasks = project.sanity(IMPORT + "--repeat 1 --json").exits(0).json().path("tasks");
    assertThat(tasks.valueStream().filter(task -> text(task, "/id").endsWith("/twice")))
        .hasSize(5)
        .allSatisfy(task -> assertThat(task.path("tests").asInt(0)).as("%s", task).isEqualTo(2));
    assertThat(text(tasks, "/3/reasons/0")).contains("stub of python/solved passes every test");
    assertThat(text(tasks, "/5/reasons/0")).contains("it fails test_three");
    assertThat(FileOps.children(project.dir.resolve("pack/python"))).hasSize(1);
  }
}
