package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** A real run is stopped and continued, once while its agents work and once while it grades. */
@Tag("slow")
@Timeout(300)
class PauseTest extends ProjectTest {
  private static final String WAIT = ": > waiting; until [ -e go ]; do sleep 0.05; done; rm go";

  /** A right solution under a deadline of its own, as a test may have. */
  private static final String SOLUTION =
      "t=$(date +%s); "
          + WAIT
          + "; [ $(($(date +%s) - t)) -lt 4 ] || exit 1\nadd() { echo $(($1 + $2)); }";

  @Test
  void aPauseCountsAgainstNoAgentAndNoTest() throws Exception {
    String work = WAIT + "; echo '" + SOLUTION + "' > add.sh";
    project.agent("script", work, "");
    project.write("script.yaml", "turns:\n- shell: " + Json.compact(work) + "\n- say: Done\n");
    String eval =
        "eval --tasks-dir tasks --output out --agent script,native --mock script.yaml --parallel 2 --timeout 7";

    try (Running run = project.start(eval)) {
      run.until(() -> waiting("workspace-", "").size() == 2);
      List<ProcessHandle> all =
          Stream.concat(Stream.of(run.process().toHandle()), run.process().descendants()).toList();
      signal("STOP", all);
      Thread.sleep(Duration.ofSeconds(8));
      signal("CONT", all);
      release(waiting("workspace-", ""));

      run.until(() -> !waiting("grading-", "workspace").isEmpty());
      run.signal("TSTP");
      run.until(() -> isStopped(run.process().toHandle()));
      assertThat(
              run.process().children().filter(child -> child.descendants().findAny().isPresent()))
          .as("Ctrl-Z stops the sandboxes too")
          .isNotEmpty()
          .allMatch(PauseTest::isStopped);
      Thread.sleep(Duration.ofSeconds(4));
      run.signal("CONT");
      while (!run.process().waitFor(Duration.ofMillis(20))) {
        release(waiting("grading-", "workspace"));
      }
      run.await().exits(0);
    }

    for (String agent : List.of("script", "native")) {
      Path folder =
          FileOps.children(project.dir.resolve("out")).stream()
              .filter(child -> FileOps.name(child).startsWith(agent))
              .findFirst()
              .orElseThrow();
      JsonNode trial = project.json(folder + "/summary.json").at("/tasks/0");
      assertThat(text(trial, "/status")).as(trial.toString()).isEqualTo("pass");
      assertThat(trial.path("agent_timed_out").asBoolean()).isFalse();
      assertThat(project.read(folder + "/shell-add/agent.log")).contains("the machine was paused");
    }
    assertThat(project.filesWith("out", "so they run again"))
        .anyMatch(file -> file.endsWith(".log"));
  }

  /** The workspaces in which a command waits. */
  private List<Path> waiting(String kind, String below) throws IOException {
    List<Path> found = new ArrayList<>();
    try {
      for (Path scratch : FileOps.children(project.root.resolve("tmp"))) {
        FileOps.children(scratch).stream()
            .filter(folder -> FileOps.name(folder).startsWith(kind))
            .map(folder -> folder.resolve(below))
            .filter(folder -> Files.exists(folder.resolve("waiting")))
            .forEach(found::add);
      }
    } catch (NoSuchFileException _) {
      // The run has ended.
    }
    return found;
  }

  private static void release(List<Path> workspaces) throws IOException {
    for (Path workspace : workspaces) {
      Files.move(workspace.resolve("waiting"), workspace.resolve("go"));
    }
  }

  private void signal(String name, List<ProcessHandle> processes) throws Exception {
    String ids = processes.stream().map(one -> "" + one.pid()).collect(Collectors.joining(" "));
    project.shell("kill -s " + name + " " + ids + " || :").exits(0);
  }

  private static boolean isStopped(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/stat")).contains(") T ");
    } catch (IOException _) {
      return false;
    }
  }
}
