package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManyAgentsTest extends ProjectTest {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int AGENTS = CORES + 4;

  @Test
  void allAgentsWaitAtOnceAndNoMoreTestsRunThanThereAreCores() throws IOException {
    Path arrived = Files.createDirectory(project.dir.resolve("arrived"));
    project.write(
        "sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"%s\"]\n".formatted(arrived));
    project.agent(
        "waiting",
        "mktemp -p %1$s; until [ $(ls %1$s | wc -l) = %2$d ]; do sleep 0.05; done; %3$s"
            .formatted(arrived, AGENTS, AddTask.SOLVE),
        "");
    project.append(
        "tasks/shell/add/public_test.sh", "date +'at %s%N 1'; sleep 0.2; date +'at %s%N -1'\n");

    project
        .eval(
            "waiting",
            "--min-score 100 --timeout 120 --repeat %1$d --parallel %1$d".formatted(AGENTS))
        .exits(0);

    List<String> events = new ArrayList<>();
    for (int repeat = 1; repeat <= AGENTS; repeat++) {
      String run = "out/waiting_r" + repeat;
      assertThat(text(project.json(run + "/summary.json"), "/tasks/0/status")).isEqualTo("pass");
      project
          .read(run + "/shell-add/validation.log")
          .lines()
          .filter(line -> line.startsWith("at "))
          .forEach(events::add);
    }
    assertThat(events).hasSize(2 * AGENTS);
    int running = 0;
    for (String event : events.stream().sorted().toList()) {
      running += event.endsWith("-1") ? -1 : 1;
      assertThat(running).isBetween(0, CORES);
    }
  }
}
