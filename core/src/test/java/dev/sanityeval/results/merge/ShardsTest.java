package dev.sanityeval.results.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.results.FormatsTest;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ShardsTest extends ProjectTest {
  private static final String EVAL = "eval --tasks-dir tasks --agent ";

  @BeforeEach
  void addTasks() throws IOException {
    AddTask.write(project, "b");
    AddTask.write(project, "c");
  }

  private void shard(String agent, String shard, String output) {
    project.sanity(EVAL + agent + " --shard " + shard + " --output " + output).exits(0);
  }

  private List<String> verdicts(String run) throws IOException {
    return project
        .json(run + "/summary.json")
        .path("tasks")
        .valueStream()
        .map(task -> text(task, "/id") + " " + text(task, "/status") + " " + task.at("/score"))
        .toList();
  }

  @Test
  void mergedShardsAreTheUnshardedPlan() throws IOException {
    String agents = "reference,noop --repeat 2 --tasks c,add,b --parallel 2";
    project.sanity(EVAL + agents + " --output whole").exits(0);
    // With more shards than tasks, some runs of a shard have no trial.
    for (int index = 1; index <= 4; index++) {
      shard(agents, index + "/4", "shards/" + index);
    }
    assertThat(verdicts("shards/1/reference_r1")).containsExactly("shell/c pass 1.0");
    assertThat(verdicts("shards/1/noop_r2")).containsExactly("shell/add fail 0.0");
    assertThat(verdicts("shards/4/noop_r1")).isEmpty();
    assertThat(
            FormatsTest.closed("run-config")
                .validate(project.json("shards/4/noop_r1/run-config.json")))
        .isEmpty();

    JsonNode comparison = project.sanity("merge shards -o out --json").exits(0).json();

    assertThat(comparison.path("pairs"))
        .isEqualTo(project.json("whole/comparison.json").path("pairs"));
    for (String run : List.of("reference_r1", "reference_r2", "noop_r1", "noop_r2")) {
      assertThat(verdicts("out/" + run)).hasSize(3).isEqualTo(verdicts("whole/" + run));
      for (String key : List.of("plan", "conditions", "shard")) {
        assertThat(project.json("out/" + run + "/run-config.json").path(key))
            .isEqualTo(project.json("whole/" + run + "/run-config.json").path(key));
      }
    }
    project.sanity("verify out --tasks-dir tasks").exits(0);
    assertThat(project.sanity("merge shards -o gated --min-score 50").exits(1).err())
        .contains("noop passed 0");
  }

  @Test
  void mergeNamesWhatIsMissingRepeatedForeignOrEdited() throws IOException {
    shard("noop", "1/4", "a");
    shard("noop", "1/4", "twin");
    shard("noop", "4/4", "empty");
    assertThat(project.has("a/submission.json")).isFalse();
    project.sanity("show empty").exits(0);
    assertThat(project.sanity("merge a twin empty -o out").exits(2).err())
        .contains("shard 1/4 is named twice: a, twin", "shards 2/4, 3/4 are missing");

    shard("noop --timeout 9", "2/4", "hasty");
    shard("reference", "4/5", "other");
    project.append("tasks/shell/b/README.md", "More.");
    shard("noop", "3/4", "later");
    assertThat(project.sanity("merge a hasty later other -o out").exits(2).err())
        .contains(
            "hasty: belongs to a different plan than a: --timeout changed from none to 9",
            "later: belongs to a different plan than a: the list of tasks, or a task's files changed",
            "it is shard 4/5, and that is 1/4; its runs are reference, and not noop");

    project.append("a/shell-add/agent.log", "edited");
    project.eval("noop", "--tasks add").exits(0);
    assertThat(project.sanity("merge a out tasks -o twin").exits(2).err())
        .contains(
            "twin is not an empty folder",
            "a: does not verify: shell-add/agent.log",
            "out: is not a shard",
            "tasks: holds no shard");
    assertThat(project.sanity("merge twin -o new --signer sha256:" + "0".repeat(64)).exits(2).err())
        .contains("twin: does not verify");
    assertThat(project.has("new")).isFalse();
  }

  @Test
  void aShardResumesAsThatShardAndSoDoesAMergedRun() throws IOException {

    shard("reference", "1/2", "one");
    shard("reference", "2/2", "two");
    // As a kill leaves it.
    project.write(
        "one/journal.jsonl",
        project.read("one/journal.jsonl").lines().findFirst().orElseThrow() + "\n");
    Files.delete(project.dir.resolve("one/attestation.json"));
    assertThat(project.sanity("merge one two -o out").exits(2).err()).contains("--resume");
    assertThat(project.sanity("eval --resume one --shard 2/2").exits(2).err())
        .contains("--shard: the run is shard 1/2");

    assertThat(project.sanity("eval --resume one").exits(0).err()).contains("[2/2] PASS shell/c");

    project.sanity("merge two one -o out").exits(0);
    assertThat(project.summary().path("passed").asInt()).isEqualTo(3);
    assertThat(project.sanity("eval --resume out").exits(0).err()).contains("3 done before");
    project.sanity("verify out").exits(0);
  }

  @Test
  void aMergeThatWasKilledIsFinishedByTheSameCommand() throws Exception {
    shard("reference", "1/2", "shards/1");
    shard("reference", "2/2", "shards/2");
    // Its stderr is a full pipe, so it stops halfway, where it says that it made a signing key.
    FileOps.delete(project.home.resolve(".config"));
    String blocked =
        "mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe oflag=nonblock 2>/dev/null; exec \"$@\" 2>pipe";
    List<String> command = new ArrayList<>(List.of("sh", "-c", blocked, "sh"));
    command.addAll(Project.java());
    try (Running merge = project.start(command, "merge shards -o out")) {
      merge.until(() -> project.has("out/run-config.json"));
      assertThat(project.sanity("merge shards -o out").exits(2).err())
          .contains("another process is filling it");
      merge.signal("KILL");
      merge.await();
    }
    assertThat(project.has("out/summary.json")).isFalse();

    Path notes = project.write("out/notes.txt", "mine");
    assertThat(project.sanity("merge shards -o out").exits(2).err()).contains("notes.txt in it");
    Files.delete(notes);
    project.sanity("merge shards -o out").exits(0);

    assertThat(project.summary().path("passed").asInt()).isEqualTo(3);
    project.sanity("verify out --tasks-dir tasks").exits(0);
    assertThat(project.sanity("merge shards -o out").exits(2).err()).contains("not an empty");
  }

  @Test
  void badShardsAreRefused() {
    for (String typed : List.of("0/3", "4/3", "1/0", "1/10001")) {
      assertThat(project.eval("noop", "--shard " + typed).exits(2).err())
          .contains("I counts from 1");
    }
    assertThat(project.eval("noop", "--shard two --min-score 5").exits(2).err())
        .contains("is not I/N", "Give it to `sanity merge`");
  }
}
