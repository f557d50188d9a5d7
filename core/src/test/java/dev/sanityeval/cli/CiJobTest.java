package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The job in docs/ci.md, and the project's own workflows. */
@Tag("slow")
class CiJobTest extends ProjectTest {
  /** actionlint skips the scripts in silence if it cannot find shellcheck. */
  private Outcome lint(String workflow) throws Exception {
    project.write("workflow.yml", workflow);
    return project
        .start(List.of(tool("actionlint"), "-shellcheck", tool("shellcheck"), "workflow.yml"), "")
        .await();
  }

  private static String tool(String name) {
    String program = System.getProperty("sanity.test." + name);
    assertThat(program).as("%s, which `./check --slow` provides", name).isNotBlank();
    return program;
  }

  @Test
  void passesActionlintWhichWouldSeeAFaultInIt() throws Exception {
    List<String> blocks =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/ci.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(blocks).hasSize(1);
    String job = blocks.getFirst();
    lint(job).exits(0);
    assertThat(lint(job.replace("id: cache", "id: other")).exits(1).out()).contains("\"cache\"");
    assertThat(lint(job.replace("\"$MODEL\"", "$MODEL")).exits(1).out()).contains("SC2086");
  }

  @ParameterizedTest
  @ValueSource(strings = {"check.yml", "release.yml"})
  void theProjectsWorkflowsPassActionlint(String file) throws Exception {
    lint(Files.readString(Path.of(".github/workflows", file))).exits(0);
  }
}
