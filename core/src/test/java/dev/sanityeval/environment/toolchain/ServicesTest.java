package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.TestRepository;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ServicesTest extends ProjectTest {
  private static final String TASK = "tasks/shell/add/";

  private void addService(String command) throws IOException {
    project.append(
        TASK + "task.toml",
        """
        [[services]]
        name = "counter"
        init = 'echo fresh > "$SERVICE_DATA/state"'
        command = '%s'
        ready = 'kill -0 "$(cat "$SERVICE_DATA/pid")"'
        env = { COUNTER = "/tmp/.services/counter" }
        """
            .formatted(command));
  }

  @Test
  void aServiceOutlivesAnAttemptAndIsFreshForTheGrader() throws IOException {
    addService("echo $$ > \"$SERVICE_DATA/pid\"; exec sleep 600");
    String alive = "kill -0 $(cat $COUNTER/pid)";
    project.replace(
        TASK + "run.sh", "n=0", alive + " && grep -qx fresh $COUNTER/state || exit 5\nn=0");

    JsonNode trial =
        project.trialOf(
            "%s || exit 7; if grep -q used $COUNTER/state; then %s; fi; echo used > $COUNTER/state"
                .formatted(alive, AddTask.SOLVE),
            "--max-attempts 2");

    assertThat(text(trial, "/status") + " " + text(trial, "/attempts")).isEqualTo("pass 2");
  }

  @Test
  void aServiceThatDoesNotStartIsNotTheAgentsFailure() throws IOException {
    addService("echo no such port; exit 1");
    project.eval("noop", "");
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("setup_failed");
    assertThat(project.read("out/shell-add/validation.log"))
        .contains("service counter did not start", "no such port");
  }

  @Test
  void anUnknownServiceNeedsItsCommands() throws IOException {
    project.append(TASK + "task.toml", "[[services]]\nname = \"mysql\"\n");
    assertThat(project.eval("noop", "").exits(2).err())
        .contains("task.toml:", "postgres, redis", "`command` and `ready`");
  }

  @Test
  @Tag("slow")
  void postgresAndRedisServeTheAgentAndAfreshTheGrader() throws Exception {
    TestRepository calc = TestRepository.calculator(project);
    calc.append(
        "lib.sh", "remember() { psql \"$DATABASE_URL\" -qc 'CREATE TABLE notes (n int)'; }\n");
    calc.write(
        "tests/store.sh",
        "check table \"remember && psql -c 'SELECT n FROM notes'\"\ncheck cache 'test $(redis-cli incr n) = 1'\n");
    calc.commit("Let remember create the table notes", "");
    project
        .sanity(
            "task from-git calc --test ./run.sh --report tap -o tasks --repeat 1 --service postgres --service Redis")
        .exits(0);

    JsonNode trial =
        project.trialOf(
            """
            set -e
            echo "remember() { psql -qc 'CREATE TABLE notes (n int)'; }" >> lib.sh
            . ./lib.sh; remember; psql -c 'SELECT n FROM notes'; test "$(redis-cli -u "$REDIS_URL" incr n)" = 1
            """,
            "");

    assertThat(text(trial, "/status") + " " + text(trial, "/agent_exit_code")).isEqualTo("pass 0");
  }
}
