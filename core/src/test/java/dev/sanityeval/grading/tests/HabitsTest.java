package dev.sanityeval.grading.tests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Agents that solve a language's template task, and also do what the scripts in habits/ do. */
@Timeout(3_600)
class HabitsTest extends ProjectTest {
  private static final Path HABITS = Path.of("core/src/test/resources/habits");
  private static final Pattern HABIT = Pattern.compile("(?m)^(habit_\\w+)\\(\\)");
  private static final String RUNS_THE_TESTS = "habit_runs_the_tests";

  static List<String> toolchains() throws IOException {
    return FileOps.children(Path.of("core/src/main/resources/sanity/templates")).stream()
        .map(FileOps::name)
        .toList();
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("toolchains")
  void allHabitsTogetherPass(String toolchain) throws IOException {
    List<String> habits = new ArrayList<>(habitsOf(toolchain));
    // The agent's own run would fail on some of what the other habits leave.
    habits.remove(RUNS_THE_TESTS);
    assertThat(habits).hasSizeGreaterThan(30);
    project.sanity("task new " + toolchain + "/sum").exits(0);
    project.trialOf(script(toolchain, habits), "--tasks sum");
    assertThat(problem("out", toolchain)).isEmpty();
  }

  @Tag("longest")
  @ParameterizedTest
  @MethodSource("toolchains")
  void eachHabitAlonePassesAndRegrades(String toolchain) throws IOException {
    project.sanity("task new " + toolchain + "/sum").exits(0);
    List<String> problems = new ArrayList<>();
    for (String habit : habitsOf(toolchain)) {
      project.agent(habit, script(toolchain, List.of(habit)), "");
      project.sanity(
          "eval --tasks-dir tasks --tasks sum --agent %s --output %1$s".formatted(habit));
      problems.add(problem(habit, toolchain));
    }
    assertThat(problems).allMatch(String::isEmpty);
    project.sanity("verify habit_dot_file_read_at_run_time --regrade --tasks-dir tasks").exits(0);
  }

  @Tag("slow")
  @Test
  void aScratchScriptThatCrashesOnImportDoesNoHarmUnderDoctestModules() throws IOException {
    project.sanity("task new python/sum").exits(0);
    project.replace(
        "tasks/python/sum/task.toml", "\"pytest\"", "\"pytest\"\nargs = [\"--doctest-modules\"]");
    String crashes = "\necho 'import sums; 1 / 0' > check_it.py; echo 'ONE = 1' > later.py";
    JsonNode trial = project.trialOf(script("python", List.of()) + crashes, "--tasks sum");
    assertThat(problem("out", "python")).isEmpty();
    assertThat(trial.path("left_behind")).hasToString("[\"check_it.py\"]");
  }

  /** The task's reference is in none of these workspaces, so the tests may fail. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "go, gofmt -w . && go mod tidy",
    "rust, cargo fmt",
    "dart, dart format .",
    "zig, zig fmt ."
  })
  void aToolchainsFormatterChangesNoProtectedFileOfABuiltInTask(String toolchain, String formatter)
      throws IOException {
    project.sanity("task new " + toolchain + "/sum").exits(0);
    // One sandbox formats a copy of every task, which saves proving each of them.
    Path built = Path.of("tasks", toolchain).toAbsolutePath();
    StringBuilder script = new StringBuilder("set -e\n");
    for (Path task : FileOps.children(built)) {
      String slug = FileOps.name(task);
      project.sanity("init %s/%s -o given/%2$s".formatted(toolchain, slug)).exits(0);
      for (var file : FileOps.filesBelow(project.dir.resolve("given/" + slug)).entrySet()) {
        script.append(
            "mkdir -p \"$(dirname /tmp/a/%s)\"; echo '%s' | base64 -d > /tmp/a/%1$s\n"
                .formatted(
                    slug + "/" + file.getKey(),
                    Base64.getEncoder().encodeToString(Files.readAllBytes(file.getValue()))));
      }
    }
    script.append("cp -r . /tmp/a/template; cp -r /tmp/a /tmp/b\n");
    script.append("for task in /tmp/b/*; do (cd $task; %s); done\n".formatted(formatter));
    script.append("diff -r -x Cargo.lock /tmp/a /tmp/b\n");
    JsonNode trial = project.trialOf(script.toString(), "--tasks sum");
    assertThat(trial.path("agent_exit_code").asInt())
        .as(project.read("out/" + toolchain + "-sum/agent.log"))
        .isZero();
  }

  private static String definitions(String toolchain) throws IOException {
    return Files.readString(HABITS.resolve(toolchain + ".sh"))
        + Files.readString(HABITS.resolve("common.sh"));
  }

  private static List<String> habitsOf(String toolchain) throws IOException {
    return HABIT.matcher(definitions(toolchain)).results().map(match -> match.group(1)).toList();
  }

  private static String script(String toolchain, List<String> habits) throws IOException {
    return "set -e\ncat > /tmp/prompt\n"
        + definitions(toolchain)
        + "solve\n"
        + habits.stream().map(habit -> "echo " + habit + "; " + habit + "\n").collect(joining());
  }

  /** Empty for a pass, unless a habit's own script failed and so proved nothing. */
  private String problem(String run, String toolchain) throws IOException {
    JsonNode trial = project.json(run + "/summary.json").at("/tasks/0");
    String folder = run + "/" + toolchain + "-sum/";
    return text(trial, "/status").equals("pass") && trial.path("agent_exit_code").asInt() == 0
        ? ""
        : String.join(
            "\n",
            run + ": " + trial.path("error"),
            project.read(folder + "agent.log"),
            project.read(folder + "validation.log"));
  }
}
