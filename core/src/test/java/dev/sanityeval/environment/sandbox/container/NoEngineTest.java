package dev.sanityeval.environment.sandbox.container;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The choice of a sandbox on a machine that has no engine. The clients are real. */
class NoEngineTest extends ProjectTest {
  private void blockBubblewrap() throws IOException {
    project.program(
        "bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1");
    project.env.put("PATH", project.dir + "/bin:" + project.env.get("PATH"));
  }

  @Test
  void withNoChoiceAllThreeAreTriedAndEachHasItsFix() throws IOException {
    blockBubblewrap();
    assertThat(project.eval("reference", "").exits(3).err())
        .containsSubsequence(
            "bwrap: ",
            "max_user_namespaces",
            "docker: ",
            "Docker",
            "podman: ",
            "Podman",
            "--no-sandbox");
    assertThat(project.has("out")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"eval --agent noop", "run add -w work", "task check", "toolchain image shell"})
  void aChosenEngineThatIsMissingIsNeverReplaced(String command) throws IOException {
    project.env.put("PATH", project.dir.toString());
    assertThat(project.sanity(command + " --tasks-dir tasks --sandbox Podman").exits(3).err())
        .contains("There is no program podman on PATH. Install Podman.");
    project.write("sanity.toml", "[sandbox]\nbackend = \"Docker\"\n");
    assertThat(project.sanity(command + " --tasks-dir tasks").exits(3).err())
        .contains("no program docker");
  }

  @Test
  void theFlagWinsOverTheFile() throws IOException {
    project.write(
        "sanity.toml", "sandbox.backend = \"docker\"\ndocker.shell_image = \"example/sh:1\"\n");
    assertThat(project.eval("reference", "--sandbox bwrap").exits(0).err())
        .contains("[docker] are unused");
    assertThat(project.summary().at("/tasks/0/isolation/image").isNull()).isTrue();
  }

  @Test
  void aTaskWithAnImageIsNotScoredWithoutIt() throws IOException {
    project.replace("tasks/shell/add/task.toml", "weight", "image = \"example/sh:1\"\nweight");
    project.eval("reference", "").exits(3);
    assertThat(text(project.summary(), "/tasks/0/error"))
        .contains("example/sh:1", "--sandbox docker");
  }

  @Test
  void anImagesNameCannotBeAFlagAndOnlyNpmPresetsGoIntoOne() throws IOException {
    assertThat(project.sanity("toolchain image --agent goose,claud").exits(2).err())
        .contains("goose is not installed by `npm install -g", "\"claude\"");
    project.write("sanity.toml", "\n[docker]\ngo_image = \"--privileged\"\n");
    assertThat(project.eval("noop", "").exits(2).err())
        .contains("sanity.toml:3", "not an image name");
  }
}
