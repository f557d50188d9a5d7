package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.task.SetupCommand;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A set-up that names its inputs. */
class SharedSetupTest extends ProjectTest {
  private void setUp(String slug, String inputs, String salt) throws IOException {
    project.append(
        "tasks/shell/" + slug + "/task.toml",
        """

        [setup]
        command = "sh"
        args = ["-c", "ls > /tmp/seen; cp /tmp/seen seen # %s"]
        inputs = %s
        outputs = ["seen"]
        """
            .formatted(salt, inputs));
  }

  @Test
  void seesOnlyThoseFilesAndRunsOnceForAllTasksThatAgree() throws IOException {
    AddTask.write(project, "other");
    project.append("tasks/shell/other/add.sh", "# differs\n");
    setUp("add", "[\"run.sh\"]", project.root.toString());
    setUp("other", "[\"run.sh\"]", project.root.toString());
    project.agent("script", "cat seen", "");
    assertThat(project.eval("script", "").exits(0).err())
        .containsOnlyOnce("Fetching the dependencies");
    assertThat(project.read("out/shell-other/agent.log"))
        .startsWith("run.sh\n")
        .doesNotContain("add.sh");
  }

  @Test
  void keepsTheCacheKeyOfTheFirstRelease() {
    var setup = new SetupCommand(List.of("npm", "ci"), null, null, List.of("node_modules"));
    assertThat(DependencyFetcher.cacheKey(setup))
        .isEqualTo("Setup[command=[npm, ci], inputs=null, outputs=[node_modules]]");
  }

  @Test
  void cannotNameAHiddenFile() throws IOException {
    setUp("add", "[\"hidden_test.sh\"]", "");
    assertThat(project.sanity("task check").exits(1).out())
        .contains("hidden_test.sh, which is not a file that an agent gets");
  }
}
