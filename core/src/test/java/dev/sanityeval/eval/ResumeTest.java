package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ResumeTest extends ProjectTest {
  private static final String EVAL =
      "eval --tasks-dir tasks --output out --agent worker --model m1";
  private static final List<String> SLUGS = List.of("add", "b", "c", "d", "e", "f");

  /** Six tasks, and an agent that notes each start and waits at the fourth while a file says so. */
  @BeforeEach
  void createRun() throws IOException {
    for (String slug : SLUGS) {
      AddTask.write(project, slug);
    }
    project.write("shared/hold", "");
    project.write("shared/starts", "");
    project.write(
        "sanity.toml",
        "[sandbox]\nshared_readwrite_dirs = [\"%s/shared\"]\n".formatted(project.dir));
    project.agent(
        "worker",
        """
        me=$(sed 's/.*task \\(.*\\)\\./\\1/' README.md); echo $me >> %1$s/shared/starts
        while [ $me = d ] && [ -e %1$s/shared/hold ]; do sleep 0.05; done
        %2$s
        """
            .formatted(project.dir, AddTask.SOLVE),
        "model_flag = \"-m\"");
  }

  private Running startAndReachTheFourthTask(List<String> program) throws Exception {
    Running running = project.start(program, EVAL);
    running.until(() -> project.read("shared/starts").contains("\nd\n"));
    return running;
  }

  private void assertResumeFinishesEachTrialOnce() throws IOException {
    Files.delete(project.dir.resolve("shared/hold"));
    project.sanity("eval --resume out").exits(0);
    assertThat(project.read("shared/starts").lines())
        .containsExactly("add", "b", "c", "d", "d", "e", "f");
    assertThat(project.read("out/journal.jsonl").lines()).hasSize(6);
    assertThat(project.summary().path("passed").asInt()).isEqualTo(6);
    assertThat(text(project.summary(), "/model")).isEqualTo("m1");
    project.sanity("verify out").exits(0);
    assertThat(project.root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void afterKillNineNoSandboxIsLeftAndResumeRunsEveryTrialExactlyOnce() throws Exception {
    try (Running running = startAndReachTheFourthTask(Project.java())) {
      List<ProcessHandle> sandbox =
          running.process().descendants().filter(p -> p.info().command().isPresent()).toList();
      running.signal("KILL");
      running.await();
      while (sandbox.stream().anyMatch(p -> p.isAlive() && p.info().command().isPresent())) {
        Thread.sleep(20);
      }
    }
    project.append("out/journal.jsonl", "{\"format_version\":1,\"finished_at\":\"cut by the cra");
    assertThat(project.sanity("show out").exits(0).out())
        .contains("3 of 3 scored trials passed", "3 did not run");
    assertResumeFinishesEachTrialOnce();
  }

  @Test
  void ctrlCStopsCleanlyAndPrintsTheResumeCommand() throws Exception {
    // A terminal signals the whole process group. A shell's background job would ignore SIGINT.
    List<String> program = new ArrayList<>(List.of("setsid", "env", "--default-signal=INT"));
    program.addAll(Project.java());
    try (Running running = startAndReachTheFourthTask(program)) {
      project.shell("kill -s INT -- -" + running.process().pid()).exits(0);
      assertThat(running.await().exits(130).err()).contains("sanity eval --resume out");
    }
    JsonNode summary = project.summary();
    assertThat(
            List.of("total", "passed", "failed", "unscored").stream()
                .map(key -> summary.path(key).asInt()))
        .containsExactly(6, 3, 0, 3);
    assertThat(project.read("out/journal.jsonl").lines()).hasSize(3);
    assertThat(project.has("out/submission.json")).isFalse();
    assertThat(project.root.resolve("tmp")).isEmptyDirectory();
    project.sanity("verify out").exits(0);
    Files.delete(project.dir.resolve("shared/hold"));
    project.sanity("eval --resume out").exits(0);
    assertThat(project.read("shared/starts").lines())
        .containsExactly("add", "b", "c", "d", "d", "e", "f");
    assertThat(project.summary().path("passed").asInt()).isEqualTo(6);
  }

  @Test
  void aSecondProcessOnTheSameRunIsRefused() throws Exception {
    try (Running running = startAndReachTheFourthTask(Project.java())) {
      assertThat(project.sanity("eval --resume out").exits(2).err())
          .contains("another sanity process");
      assertThat(project.sanity(EVAL).exits(2).err()).contains("holds another run");
      running.signal("TERM");
      running.await().exits(130);
    }
    assertResumeFinishesEachTrialOnce();
  }

  @Test
  void aChangeSinceTheRunBeganIsRefusedByName() throws IOException {
    Files.delete(project.dir.resolve("shared/hold"));
    project.append("sanity.toml", "model = \"old\"\nenv = { SMALL_MODEL = \"${MODEL}\" }\n");
    project.env.put("MODEL", "one");
    project.eval("worker", "--tasks add,b").exits(0);
    project.replace("sanity.toml", "\"old\"", "\"new\"");
    project.env.put("MODEL", "another");
    project.append("tasks/shell/b/hidden_test.sh", "check more 1 1 2\n");
    project.append("sanity.toml", "args = [\"--faster\"]\n[harness]\ndefault_timeout = 5\n");
    assertThat(project.sanity("eval --resume out --legacy").exits(2).err())
        .contains(
            "the model changed from old to new",
            "env changed",
            "the files of task shell/b changed",
            "command line changed",
            "--legacy changed",
            "default_timeout changed from 120 to 5")
        .doesNotContain("shell/add");
  }

  @Test
  void resumeWorksFromAnotherFolderAndRetriesUnscoredTrialsKeepingTheirLogs() throws Exception {
    Path gate = project.dir.resolve("gate");
    project.append(
        "tasks/shell/b/task.toml",
        "[setup]\ncommand = \"test\"\nargs = [\"-e\", \"%s\"]\n".formatted(gate));
    project.sanity(EVAL + " --tasks add,b --no-sandbox").exits(3);
    project.write("gate", "");
    project
        .shell(
            "cd /; exec "
                + ShellQuoting.join(Project.java())
                + " eval --resume "
                + project.dir
                + "/out")
        .exits(0);
    assertThat(project.read("shared/starts").lines()).containsExactly("add", "b");
    assertThat(project.read("out/shell-b/unscored-1/validation.log"))
        .contains("The set-up of shell/b");
    assertThat(project.summary().path("complete").asBoolean()).isTrue();
    project.sanity("verify out").exits(0);
  }

  @Test
  void runsOfTheSameSecondGetFoldersOfTheirOwn() throws IOException {
    for (int i = 0; i < 3; i++) {
      project.sanity("eval --tasks-dir tasks --agent noop --tasks add").exits(0);
    }
    assertThat(FileOps.children(project.dir.resolve("eval-results"))).hasSize(3);
  }

  @Test
  @Tag("slow")
  void aFullDiskLosesNoFinishedTrial() throws Exception {
    Files.delete(project.dir.resolve("shared/hold"));
    project.append("agents/worker", "head -c 100000 /dev/zero\n");
    project.program(
        "full.sh",
        """
        mkdir disk; mount -t tmpfs -o size=400k none disk
        "$@" eval --tasks-dir tasks --output disk/out --agent worker; echo "first $?"
        grep -c . disk/out/journal.jsonl
        mount -o remount,size=10m disk
        "$@" eval --resume disk/out >&2 && "$@" verify disk/out >&2; echo "second $?"
        grep -c '"passed":true' disk/out/journal.jsonl
        """);
    List<String> program =
        new ArrayList<>(List.of("unshare", "--map-root-user", "--mount", "sh", "full.sh"));
    program.addAll(Project.java());
    Outcome outcome = project.start(program, "").await().exits(0);
    assertThat(outcome.out()).as(outcome.err()).isEqualTo("first 3\n3\nsecond 0\n6\n");
    assertThat(outcome.err()).contains("No space left on device", "eval --resume disk/out");
    assertThat(project.read("shared/starts").lines())
        .containsExactly("add", "b", "c", "d", "d", "e", "f");
  }

  @Test
  void aRunWhoseConfigurationIsOverOneMebibyteIsResumed() throws IOException {
    project.sanity("eval --tasks-dir tasks --output out --agent noop --tasks add").exits(0);
    project.write(
        "out/run-config.json",
        "\uFEFF" + " ".repeat(1 << 20) + project.read("out/run-config.json"));
    project.sanity("eval --resume out").exits(0);
    assertThat(project.read("out/journal.jsonl").lines()).hasSize(1);
  }
}
