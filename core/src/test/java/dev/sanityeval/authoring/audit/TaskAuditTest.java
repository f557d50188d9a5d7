package dev.sanityeval.authoring.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TaskAuditTest extends ProjectTest {
  @Test
  void listsTheTestsThatAllFailedAndTheTasksThatTellNobodyApart() throws IOException {
    AddTask.write(project, "easy");
    project.replace("tasks/shell/easy/hidden_test.sh", "check negative -5 2 -3\n", "");
    String positive = "echo 'add() { echo $((${1#-} + $2)); }' > add.sh";
    project.agent("one", positive, "");
    project.agent("two", positive + "; true", "");
    project.eval("one,two,reference,noop", "").exits(0);

    JsonNode audit = project.sanity("task audit out --json").exits(0).json();

    assertThat(audit.path("agents").asInt()).isEqualTo(2);
    assertThat(Json.compact(audit.path("failed_by_all")))
        .isEqualTo(
            "[{\"task\":\"shell/add\",\"trials\":2,\"tests\":[\"negative\"],\"only_obstacle\":true}]");
    assertThat(project.sanity("task audit out").exits(0).out())
        .contains(
            "    negative", "shell/add: all 2 trials failed", "shell/easy: all 2 trials passed");
  }

  @Test
  void runsOfTheBuiltInAgentsAloneSayNothing() {
    project.eval("noop", "").exits(0);
    assertThat(project.sanity("task audit out").exits(2).err())
        .contains("Name runs of real agents");
    assertThat(project.sanity("task audit tasks").exits(2).err()).contains("holds no run");
  }
}
