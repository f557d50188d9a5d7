package dev.sanityeval.environment.toolchain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.TestRepository;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RegistryLoginsTest extends ProjectTest {
  private static final String TOKEN = "tok_0123456789abcdef";
  private static final String FROM_VARIABLE = "var_0123456789abcdef";

  @BeforeEach
  void needALogin() throws IOException {
    project.env.put("GH_PAT", FROM_VARIABLE);
    project.write(
        "../home/.npmrc",
        "//one.example/:_authToken=%s\r\n//two.example/:_authToken=${GH_PAT}\r\n".formatted(TOKEN));
    project.write(
        "../home/.config/sanity/toolchains/shell.toml",
        "report = \"tap\"\n[solution]\ninclude = [\"**.sh\"]\n[setup]\npass_files = [\".npmrc\"]\n");
    // The cache is shared with other tests, so each set-up is a new one.
    project.program(
        "fetch.sh",
        """
        #!/bin/sh -e
        # %s
        cat ~/.npmrc
        grep -q tok_ ~/.npmrc
        mkdir deps
        { cat ~/.npmrc; echo "${GH_PAT:?}"; } > deps/log
        """
            .formatted(UUID.randomUUID()));
  }

  @Test
  void aTasksSetUpGetsLoginsOnlyByConsent() throws Exception {
    project.shell("cp fetch.sh tasks/shell/add").exits(0);
    project.replace("tasks/shell/add/task.toml", "[\"run.sh\"]", "[\"run.sh\", \"fetch.sh\"]");
    project.replace(
        "tasks/shell/add/task.toml", "args = [\"run.sh\", \"fetch.sh\"]", "args = [\"run.sh\"]");
    project.append(
        "tasks/shell/add/task.toml", "[setup]\ncommand = \"./fetch.sh\"\noutputs = [\"deps\"]\n");
    assertThat(project.sanity("--tasks-dir tasks task check").toString())
        .contains("setup_credentials = true")
        .doesNotContain(TOKEN);

    project.write("sanity.toml", "sandbox.setup_credentials = true\n");
    project.sanity("--tasks-dir tasks task check --repeat 1").exits(0);
  }

  @Test
  void fromGitUsesThemAndNoFileOrAgentGetsThem() throws Exception {
    TestRepository calc = TestRepository.calculator(project);
    calc.commit("Fetch", "cp ../fetch.sh .");
    calc.commit(
        "Add a function that doubles a number",
        "echo 'twice() { :; }' >> lib.sh; echo 'check twice twice' > tests/twice.sh");
    String mine =
        "task from-git calc --test ./run.sh --report tap -o tasks --repeat 1 --setup-output deps --setup ";
    assertThat(project.sanity(mine + "./fetch.sh;false").exits(3).err())
        .contains("[redacted]")
        .doesNotContain(TOKEN);
    project.sanity(mine + "./fetch.sh").exits(0);

    project.trialOf("cat deps/log ~/.npmrc; env", "");

    assertThat(
            project.read(
                "out/" + text(project.summary(), "/tasks/0/id").replace('/', '-') + "/agent.log"))
        .contains("one.example/:_authToken=[redacted]")
        .doesNotContain(TOKEN, FROM_VARIABLE);
    assertThat(
            project
                .shell(
                    "! grep -rs 0123456789abcdef tasks out \"$SANITY_CACHE_DIR\"/setup/shell-calc-*")
                .code())
        .isZero();
  }
}
