package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.eval.store.Journal;
import dev.sanityeval.eval.store.PlanFile;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Release;
import dev.sanityeval.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** kill -9 at any moment costs only the running trials. */
@Tag("slow")
@Timeout(1200)
class SoakTest extends ProjectTest {

  private static final int KILLS_A_PLAN = 10;
  private static final int TRIALS = 12;
  private static final int KILLED = 128 + 9;
  private static final String EVAL =
      "eval --tasks-dir tasks --agent worker,noop --repeat 2 --parallel 2 --output ";
  private static final Pattern REPORTED =
      Pattern.compile("(?m)^\\[\\d+/\\d+] .*?(\\S+_r\\d) (shell/\\w+)");

  private final Random random = new Random(11);
  private List<String> launcher;

  @BeforeEach
  void install() throws Exception {
    launcher = List.of(Release.get().unpack(project, project.root.resolve("apps")).toString());
    project.start(launcher, "version").await().exits(0);
    AddTask.write(project, "half");
    AddTask.write(project, "cheat");
    project.agent(
        "worker",
        """
        case $(cat README.md) in
        *half*) echo 'add() { echo 3; }' > add.sh ;;
        *cheat*) echo > public_test.sh ;;
        *) %s ;;
        esac
        """
            .formatted(AddTask.SOLVE),
        "");
  }

  @Test
  void twentyKillsLeaveEveryTrialExactlyOnceAndTheTotalsOfAnUnbrokenRun() throws Exception {
    assertThat(soak(2)).as("the kills fell at several points").hasSizeGreaterThan(1);
  }

  @Test
  @Tag("longest")
  void soDoAHundred() throws Exception {
    assertThat(soak(10))
        .as("the kills fell all over a plan")
        .contains(TRIALS)
        .hasSizeGreaterThan(TRIALS / 2);
  }

  /** Gives how many trials were finished at each kill. */
  private Set<Integer> soak(int plans) throws Exception {
    project.sanity(EVAL + "unbroken").exits(0);
    Map<String, String> unbroken = totals("unbroken");
    assertThat(unbroken).hasSize(4);
    assertThat(unbroken.get("worker_r1"))
        .contains("\"pass\"", "\"fail\"", "\"integrity_violation\"");

    Set<Integer> finishedAtAKill = new TreeSet<>();
    for (int plan = 1; plan <= plans; plan++) {
      String out = "out-" + plan;
      List<String> kept = List.of();
      for (int kills = 0; kills < KILLS_A_PLAN; ) {
        Outcome outcome = startAndKill(out);
        assertThat(outcome.code()).as(outcome.err()).isIn(0, KILLED);
        List<String> now = journals(out);
        assertThat(now).as("what was finished stays").containsAll(kept);
        assertThat(trials(now))
            .containsAll(
                REPORTED
                    .matcher(outcome.err())
                    .results()
                    .map(line -> line.group(1) + " " + line.group(2))
                    .toList());
        kept = now;
        if (outcome.code() == KILLED) {
          kills++;
          finishedAtAKill.add(kept.size());
        }
      }
      project.sanity(command(out)).exits(0);

      assertThat(journals(out)).containsAll(kept);
      assertThat(trials(journals(out))).hasSize(TRIALS).doesNotHaveDuplicates();
      assertThat(totals(out)).isEqualTo(unbroken);
      project.sanity("verify " + out).exits(0);
    }

    // A kill between making a scratch folder and locking it leaves only an empty marker.
    assertThat(FileOps.filesBelow(project.root.resolve("tmp")).keySet())
        .allMatch(name -> name.endsWith("/starting"));
    assertThat(
            ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
        .noneMatch(line -> line.contains(project.root.toString()));
    return finishedAtAKill;
  }

  /** The moment follows the run's own progress, so that it is as likely on a slow machine. */
  private Outcome startAndKill(String out) throws Exception {
    int more = random.nextInt(-1, 4);
    int awaited = Math.min(TRIALS, journals(out).size() + more);
    // The start and the final reports take much longer than a trial.
    int delay = random.nextInt(more < 0 ? 500 : awaited == TRIALS ? 200 : 40);
    try (Running running = project.start(launcher, command(out))) {
      if (more >= 0) {
        running.until(() ->
            Files.readString(running.err()).contains("results go to")
                && journals(out).size() >= awaited);
      }
      if (!running.process().waitFor(Duration.ofMillis(delay))) {
        Processes.kill(running.process().toHandle());
      }
      return running.await();
    }
  }

  /** Until plan.json is written, no trial has started and there is nothing to resume. */
  private String command(String out) throws IOException {
    if (project.has(out + "/" + PlanFile.FILE)) {
      return "eval --resume " + out;
    }
    assertThat(journals(out)).isEmpty();
    FileOps.delete(project.dir.resolve(out));
    return EVAL + out;
  }

  private List<Path> runs(String out) throws IOException {
    return FileOps.children(project.dir.resolve(out)).stream()
        .filter(run -> Files.exists(run.resolve(Journal.FILE)))
        .toList();
  }

  /** Every whole line, after the name of its run. */
  private List<String> journals(String out) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path run : runs(out)) {
      String text = project.read(run.resolve(Journal.FILE).toString());
      text.substring(0, text.lastIndexOf('\n') + 1)
          .lines()
          .forEach(line -> lines.add(FileOps.name(run) + " " + line));
    }
    return lines;
  }

  private static List<String> trials(List<String> lines) {
    return lines.stream()
        .map(line -> line.split(" ", 2))
        .map(parts -> parts[0] + " " + text(Json.parseObject(parts[1]).orElseThrow(), "/result/id"))
        .toList();
  }

  private Map<String, String> totals(String out) throws IOException {
    Map<String, String> totals = new TreeMap<>();
    for (Path run : runs(out)) {
      JsonNode summary = project.json(run.resolve("summary.json").toString());
      ObjectNode kept =
          summary
              .deepCopy()
              .asObject()
              .retain(
                  "complete",
                  "total",
                  "passed",
                  "failed",
                  "unscored",
                  "pass_rate",
                  "total_weighted_score",
                  "max_possible_score");
      summary
          .path("tasks")
          .forEach(task ->
              kept.set(
                  text(task, "/id"),
                  task.asObject()
                      .retain("status", "score", "attempts", "public_tests", "hidden_tests")));
      totals.put(FileOps.name(run), Json.compact(kept));
    }
    return totals;
  }
}
