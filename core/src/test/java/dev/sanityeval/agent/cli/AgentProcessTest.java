package dev.sanityeval.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class AgentProcessTest extends ProjectTest {
  @Test
  void thePromptGivesTheTaskToolchainCommandTimeAndRules() throws IOException {
    project.trialOf("cat", "--timeout 77");
    assertThat(project.read("out/shell-add/agent.log"))
        .contains(
            "print the sum",
            "Toolchain: POSIX sh (",
            "tests with: sh run.sh",
            "77 seconds",
            "solution in: add.sh",
            "README.md, public_test.sh, run.sh")
        .doesNotContain("hidden_test.sh");
  }

  @Test
  void flagsGoWhereTheConfigurationSaysAndStdinIsClosed() throws IOException {
    project.agent(
        "echo",
        "for word; do echo \"$word\" | head -n 1 | cut -c1-12; done; cat",
        """
        args = ["run", "{prompt}", "x{prompt}"]
        model_flag = "-m"
        model_flag_position = "after"
        reasoning_flag = "-c e={value}"
        prompt_prefix = "ulw"
        model = "unused"
        """);
    project.eval("echo", "--model big --reasoning hi").exits(0);
    assertThat(project.read("out/shell-add/agent.log").lines())
        .containsExactly("-c e=hi", "run", "ulw Solve th", "x{prompt}", "-m", "big");
  }

  @Test
  void anNpmPackageIsMountedWithItsDependenciesAndItsOwnInterpreter() throws IOException {
    project.program("../home/runtime/bin/fakenode", "");
    Files.copy(
        Path.of("/bin/sh"),
        project.home.resolve("runtime/bin/fakenode"),
        StandardCopyOption.REPLACE_EXISTING);
    project.write("../home/npm/lib/node_modules/dependency/index.sh", AddTask.SOLVE);
    project.write("../home/npm/lib/private", "");
    Path cli =
        project.program(
            "../home/npm/lib/node_modules/@maker/cli/cli.js",
            "#!/usr/bin/env fakenode\ncd=${0%/*}; . $cd/../../dependency/index.sh; touch $cd/x; ls $cd/../../..\n");
    Files.createSymbolicLink(
        Files.createDirectory(project.home.resolve("npm/bin")).resolve("my-cli"), cli);
    project.env.put(
        "PATH", "%1$s/npm/bin:%1$s/runtime/bin:".formatted(project.home) + project.env.get("PATH"));
    project.write("sanity.toml", "[agents.mine]\ncommand = \"my-cli\"\n");
    project.eval("mine", "").exits(0);
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
    assertThat(project.read("out/shell-add/agent.log"))
        .contains("Read-only file system")
        .endsWith("\nnode_modules\n");
  }

  @Test
  void anAgentThatSolvesTheTaskAndThenHangsGetsAPartialPassWithTheFullScore() throws IOException {
    JsonNode trial = project.trialOf(AddTask.SOLVE + "; sleep 1000", "--timeout 1");
    assertThat(text(trial, "/status")).isEqualTo("partial_pass");
    assertThat(trial.path("weighted_score").asDouble()).isEqualTo(1.5);
    assertThat(project.summary().path("passed").asInt()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleep 1000", "true"})
  void noProcessOfTheAgentIsLeftWhenGradingBegins(String ending) throws IOException {
    Path beats = project.write("shared/beats", "");
    project.write("sanity.toml", "[sandbox]\nshared_readwrite_dirs = [\"%s\"]\n".formatted(beats));
    // The solution is slow to test, which gives a survivor time to show itself.
    String survivor =
        "trap '' TERM HUP; while :; do echo >> %1$s; wc -l < %1$s >> count.sh; sleep 0.01; done"
            .formatted(beats);
    JsonNode trial =
        project.trialOf(
            "echo 'sleep 0.5' >> add.sh; (setsid sh -c \""
                + survivor
                + "\" &); sleep 0.2; "
                + ending,
            "--timeout 1");
    long collected = project.read("out/shell-add/solution/count.sh").lines().count();
    assertThat(project.read("shared/beats").lines().count()).isBetween(collected, collected + 1);
    assertThat(text(trial, "/failure/kind"))
        .isEqualTo(ending.equals("true") ? "tests_failed" : "agent_timeout");
  }

  @Test
  void aFifoAndAnAgentsOwnLogHaveNoEffect() throws IOException {
    JsonNode trial =
        project.trialOf(
            AddTask.SOLVE
                + "; echo real; mkfifo pipe.sh; echo fake | tee agent.log > validation.log",
            "--keep-workspaces");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(project.read("out/shell-add/agent.log")).isEqualTo("real\n");
    assertThat(project.read("out/shell-add/workspace/agent.log")).isEqualTo("fake\n");
    assertThat(project.has("out/shell-add/workspace/pipe.sh")).isFalse();
  }

  @Test
  @Tag("slow")
  void aGigabyteOfOutputFitsInASmallHeapAndTheLogKeepsItsHeadAndTail() throws Exception {
    project.agent(
        "loud",
        "echo first; head -c 1000000000 /dev/zero | tr '\\0' x; echo last; " + AddTask.SOLVE,
        "");
    project
        .start(Project.java("-Xmx64m"), "eval --tasks-dir tasks --output out --agent loud")
        .await()
        .exits(0);
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
    assertThat(project.read("out/shell-add/agent.log").replaceAll("x+", "x"))
        .isEqualTo("first\nx\nHARNESS: 994757131 of 1000000011 bytes were cut here\nxlast\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "echo 403 forbidden, rate limit; exit 1",
        "touch notes; exit 127",
        "kill -9 $$",
        "kill -9 -1"
      })
  void silenceCrashesAndAlarmingWordsAreScored(String script) throws IOException {
    assertThat(text(project.trialOf(script, ""), "/failure/owner")).isEqualTo("agent");
  }

  @Test
  void anAgentThatRunsOutOfMemoryIsScored() throws IOException {
    project.write("sanity.toml", "[sandbox]\nmemory = \"64m\"\n");
    JsonNode trial =
        project.trialOf("head -c 900000000 /dev/zero | tail -c 800000000 | sleep 30", "");
    assertThat(text(trial, "/failure/kind")).isEqualTo("memory_limit");
    assertThat(trial.at("/isolation/memory_bytes").asLong()).isEqualTo(64 << 20);
  }

  @Test
  void aProgramThatCannotStartIsTheEnvironmentsFailure() throws IOException {
    Files.write(
        project.program("agents/foreign", ""), new byte[] {0x7f, 'E', 'L', 'F', 0, 0, 0, 0});
    project.write("sanity.toml", "[agents.foreign]\ncommand = \"agents/foreign\"\n");
    project.eval("foreign", "").exits(3);
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("agent_not_started");
  }

  @Test
  void aWrapperWhoseProgramIsNotInTheSandboxIsTheEnvironmentsFailure() throws IOException {
    project.agent("wrapper", "exec my-real-cli", "");
    assertThat(project.eval("wrapper", "").exits(3).err()).contains("sandbox.shared_readonly_dirs");
    assertThat(text(project.summary(), "/tasks/0/failure/kind")).isEqualTo("agent_not_started");
  }

  @Test
  void withNoSandboxTheSamePipelineRunsAndTheResultSaysSo() throws IOException {
    JsonNode trial =
        project.trialOf("cp " + project.dir + "/tasks/shell/add/solution/add.sh .", "--no-sandbox");
    assertThat(text(trial, "/status")).isEqualTo("pass");
    assertThat(trial.path("isolation"))
        .hasToString(
            "{\"sandbox\":\"none\",\"network\":\"host\",\"memory_bytes\":null,\"pids\":null,\"cpus\":null,\"disk_bytes\":8589934592,\"enforced_by\":null,\"image\":null,\"image_digest\":null}");
    assertThat(project.read("out/report.md")).contains("There was no sandbox");
  }

  /** Threads of pools end after 30 or 60 idle seconds, and would take their sandboxes along. */
  @Test
  @Tag("slow")
  @Timeout(600)
  void anAgentThatRunsForThreeMinutesIsNotKilledEarly() throws IOException {
    JsonNode trial = project.trialOf("sleep 180; " + AddTask.SOLVE, "");
    assertThat(text(trial, "/status")).isEqualTo("pass");
  }
}
