package dev.sanityeval.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest extends ProjectTest {
  private static final String MANIFEST = "tasks/shell/add/task.toml";

  @Test
  void everyProblemComesAtOnceBeforeAnythingRuns() throws IOException {
    project.write(
        "sanity.toml",
        "[harness]\ndefault_timout = 5\n\n[sandbox]\nmemory = \"lots\"\npids = 1.5\n[agents.mine]\ncommand = \"no-such-cli\"\nprovider = \"antropic\"\n");
    assertThat(
            project
                .eval(
                    "mine",
                    "--tasks ad,shell/add --paralel 2 --timeout soon --tier cor --model m --mock none.yaml")
                .exits(2)
                .err())
        .contains(
            "unknown flag \"--paralel\". Did you mean \"--parallel\"?",
            "'--timeout': 'soon' is not an int",
            "sanity.toml:2: unknown key \"harness.default_timout\". Did you mean \"default_timeout\"?",
            "sanity.toml:5: sandbox.memory must be a size",
            "sanity.toml:6: sandbox.pids must be a whole number",
            "sanity.toml:8: the program \"no-such-cli\" is not on PATH",
            "sanity.toml:9: agents.mine.provider names no provider. Did you mean \"anthropic\"?",
            "has no model_flag",
            "none.yaml: no such file",
            "unknown task \"ad\". Did you mean \"add\"?",
            "unknown tier \"cor\". Did you mean \"core\"?",
            "11 problems");
    assertThat(project.has("out")).isFalse();
  }

  @Test
  void eachProblemOfEachTaskHasItsFileAndLine() throws IOException {
    AddTask.write(project, "other");
    project.replace("tasks/shell/other/task.toml", "name = \"Add\"", "name = Add");
    project.replace(MANIFEST, "weight = 1.5", "wieght = 1.5");
    project.replace(MANIFEST, "slug = \"add\"", "slug = \"sum\"");
    project.replace(
        MANIFEST, "[\"add.sh\"]", "[\"Add.sh\", \"../../../sanity.toml\", \"solution/add.sh\"]");
    project.replace(MANIFEST, "command = \"sh\"", "report = \"xml\"");
    assertThat(project.eval("refrence", "").exits(2).err())
        .contains(
            "tasks/shell/other/task.toml:2: not valid TOML",
            MANIFEST + ":1: slug is \"sum\", but the folder is \"add\"",
            MANIFEST + ":7: unknown key \"wieght\". Did you mean \"weight\"?",
            MANIFEST
                + ":10: files.stub lists \"Add.sh\", which is not a file. Did you mean \"add.sh\"?",
            "stays in the folder",
            "no agent may see solution/",
            MANIFEST + ":15: validation.command is missing",
            MANIFEST + ":16: validation.report must be \"tap\" or",
            "unknown agent \"refrence\". Did you mean \"reference\"?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          evl                                                | unknown command "evl". Did you mean "eval"?
          list --jsn                                         | Did you mean "--json"?
          list extra                                         | unexpected argument "extra"
          list --tasks-dir nowhere                           | nowhere is not a folder
          list --tasks-dir tasks/shell                       | holds no task
          list --config nowhere.toml                         | nowhere.toml: no such file
          init                                               | Missing required parameter
          init bank-account -o tasks                         | is not an empty folder
          run bank-account                                   | it is not a workspace of go/bank-account
          show tasks                                         | holds no run
          completion csh                                     | unknown shell
          toolchain install og                               | Did you mean "go"?
          eval                                               | --agent: is missing
          eval --agent                                       | Missing required parameter
          eval --agent noop --parallel 0                     | --parallel: must be from 1
          eval --agent noop --model m                        | uses no model
          eval --agent noop --difficulty easy                | no task matches
          eval --agent noop --tasks=                         | unknown task
          eval --agent noop --output tasks                   | is not an empty folder
          eval --agent noop --sandbox chroot                 | no back end "chroot"
          eval --resume tasks                                | holds no run
          """)
  void wrongUsageExitsWithTwoAndSaysWhy(String line, String message) {
    Outcome outcome = project.sanity(line).exits(2);
    assertThat(outcome.err()).contains(message);
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void filesAsWindowsSavesThemMeanTheSame() throws IOException {
    project.agent("script", AddTask.SOLVE, "env = { GREETING = \"héllo\" }");
    project.replace(MANIFEST, "\"shell\"", "\"Shell\"");
    project.replace(MANIFEST, "\"core\"", "\"CORE\"");
    project.write("script.yaml", "turns:\n\n  - say: é\n");
    for (String file :
        List.of(MANIFEST, "sanity.toml", "script.yaml", "tasks/shell/add/README.md")) {
      project.write(file, "\uFEFF" + project.read(file).replace("\n", "\r\n"));
    }
    project.eval("script", "--mock script.yaml --tasks SHELL/Add --tier Core").exits(0);
    assertThat(text(project.summary(), "/tasks/0/status")).isEqualTo("pass");
  }

  @Test
  void filesThatCannotBeReadSayWhy() throws IOException {
    Files.writeString(
        project.dir.resolve("sanity.toml"),
        "[harness]\n",
        java.nio.charset.StandardCharsets.UTF_16);
    assertThat(project.sanity("config").exits(2).err()).contains("sanity.toml: is not UTF-8");
    project.write("sanity.toml", "#".repeat(2 << 20));
    assertThat(project.sanity("config").exits(2).err()).contains("limit of 1 MiB");
    project.write("sanity.toml", "a = " + "[".repeat(100_000));
    assertThat(project.sanity("config").exits(2).err()).contains("sanity.toml:1");
    project.write("sanity.toml", "[agents.a]\ncommand = \"./a\"\n");
    project.program("a", "#!/bin/sh\r\ntrue\r\n");
    assertThat(project.eval("a", "").exits(2).err()).contains("Windows line endings");
  }

  @Test
  void anUnsetVariableIsAnErrorOnlyWhenItIsNeeded() throws IOException {
    project.agent("needy", "", "env = { TOKEN = \"${MY_TOKEN}\" }");
    project.eval("noop", "--dry-run").exits(0);
    assertThat(project.eval("needy", "").exits(2).err())
        .contains("sanity.toml:4: needs the variable MY_TOKEN");
  }

  @Test
  void aLinkOutOfATasksFolderIsRefused() throws Exception {
    project.write("secret", "");
    project.shell("ln -sf ../../../secret tasks/shell/add/run.sh").exits(0);
    assertThat(project.eval("noop", "").exits(2).err()).contains("a link out of the task's folder");
  }

  @Test
  void aLanguageWithNoToolchainIsListedAndRefusedOnlyWhenSelected() throws Exception {
    project
        .shell("cp -r tasks/shell tasks/cobol; sed -i s/shell/cobol/ tasks/cobol/add/task.toml")
        .exits(0);
    assertThat(project.sanity("list --tasks-dir tasks").exits(0).out()).contains("cobol/add");
    assertThat(project.eval("noop", "").exits(2).err())
        .contains("tasks/cobol/add/task.toml:3: there is no toolchain \"cobol\"");
    assertThat(project.eval("noop", "--tasks add").exits(2).err()).contains("cobol/add, shell/add");
    project.eval("noop", "--lang shell").exits(0);
  }

  @Test
  void aPromptTooLongForAnArgumentIsRefused() throws IOException {
    project.write("tasks/shell/add/README.md", "word ".repeat(30_000));
    project.agent("script", "", "args = [\"{prompt}\"]");
    assertThat(project.eval("script", "").exits(2).err()).contains("too long for one argument");
  }
}
