package dev.sanityeval.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CommandsTest extends ProjectTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                   | shell/add
          --tier all                           | shell/add shell/more
          --tier extended                      | shell/more
          --lang shell                         | shell/add shell/more
          --language shell --tier core         | shell/add
          --difficulty expert,easy             | shell/more
          --tasks more,shell/add,more          | shell/more shell/add
          """)
  void selectorsChooseTasks(String flags, String ids) throws IOException {
    AddTask.write(project, "more");
    project.replace(
        "tasks/shell/more/task.toml",
        "tier = \"core\"\ndifficulty = \"hard\"",
        "tier = \"extended\"\ndifficulty = \"expert\"");
    JsonNode plan = project.eval("noop", "--dry-run --json " + flags).exits(0).json();
    assertThat(plan.path("task_list").valueStream().map(JsonNode::asString).collect(joining(" ")))
        .isEqualTo(ids);
  }

  @Test
  void listFindsTheSameProblemsInSettingsThatBuildOnPresetsAsAgentsDoes() throws Exception {
    project.write(
        "sanity.toml",
        """
        agents.ccs.default_timeout = 60
        agents.mine.like = "codex"
        """);
    project.sanity("list").exits(0);

    project.write(
        "sanity.toml",
        """
        agents.mine.like = "omo"
        agents.gemini.comand = "g"
        """);
    assertThat(project.sanity("list").exits(2).err())
        .contains("sanity.toml:1: agents.mine.like", "sanity.toml:2: unknown key")
        .endsWith(project.sanity("agents").exits(2).err());
  }

  @Test
  void listGivesTheBuiltInTasksAsJson() {
    JsonNode tasks = project.sanity("list --json -l TS").exits(0).json();
    assertThat(tasks.findValuesAsString("id"))
        .contains("typescript/react-hook")
        .allMatch(id -> id.startsWith("typescript/"));
    assertThat(tasks.path(0).propertyNames()).contains("language", "tier", "difficulty", "weight");
    assertThat(project.sanity("list --json --difficulty easy").exits(0).out()).isEqualTo("[]\n");
  }

  @Test
  void initThenRunTestsAWorkspaceWithThePublicTestsOnly() throws Exception {
    project.sanity("init add --tasks-dir tasks").exits(0);
    assertThat(FileOps.filesBelow(project.dir.resolve("add")).keySet())
        .containsExactly(".sanity-workspace", "README.md", "add.sh", "public_test.sh", "run.sh");
    assertThat(project.sanity("run add -w add --tasks-dir tasks").exits(1).out())
        .contains("FAIL", "0 of 2 public tests", "failed: small");

    project.write("add/add.sh", "add() { echo $((${1#-} + $2)); }");
    project.write("add/public_test.sh", "exit 1");
    Outcome passing =
        project.sanity("run add -w add --tasks-dir tasks --json --output saved").exits(0);
    assertThat(passing.err()).contains("public_test.sh: changed from the task's version");
    String session = "saved/" + text(passing.json(), "/id");
    assertThat(FileOps.filesBelow(project.dir.resolve(session)).keySet())
        .containsExactly("logs/attempt-1.log", "report.md", "result.json");
    assertThat(project.sanity("show " + session).exits(0).out()).contains("PASS attempt 1");
    assertThat(project.sanity("show --json " + session).exits(0).json()).isEqualTo(passing.json());
  }

  @Test
  void watchTestsAgainOnEachChangeToTheSolutionAndEndsOnAPass() throws Exception {
    project.sanity("init add --tasks-dir tasks").exits(0);
    try (Running watch =
        project.start("run add -w add --tasks-dir tasks --watch --output add/sessions")) {
      watch.until(() -> Files.readString(watch.out()).contains("attempt 1"));
      project.write("add/.add.sh.swp", "");
      project.write("add/new/deep/sum.sh", "add() { echo 3; }");
      project.write("add/add.sh", ". new/deep/sum.sh");
      watch.until(() -> Files.readString(watch.out()).contains("1 of 2 public"));
      project.write("add/new/deep/sum.sh", "add() { echo $(($1 + $2)); }");
      assertThat(watch.await().exits(0).out()).contains("PASS");
    }
  }

  @Test
  void watchEndsAtTheLimitOfAttempts() throws IOException {
    project.write("sanity.toml", "[harness]\nmax_attempts = 1\n");
    assertThat(project.sanity("run add -w fresh --tasks-dir tasks --watch").exits(1).err())
        .contains("Filled the empty workspace");
  }

  @Test
  void configShowsEachValueWithItsOriginAndMasksSecrets() throws IOException {
    project.write(
        "../home/.config/sanity/config.toml",
        "[harness]\nsession_dir = \"far\"\ndefault_timeout = 1\n[agents.claude]\nmodel = \"m\"\n");
    project.write(
        "../home/.sanity.toml",
        "[harness]\ndefault_timeout = 2\nmax_attempts = 2\noutput_format = \"all\"\n");
    project.write("sanity.toml", "[harness]\nmax_attempts = 99\n");
    project.write(
        "other.toml",
        """
        harness.max_attempts = 3
        docker = { zig_image = "example/zig:1", auto_pull = true }
        agents.claude.args = ["--api-key", "literal-secret", "--token=literal-secret"]
        agents.claude.env = { MY_TOKEN = "literal-secret" }
        providers.relay = { protocol = "anthropic", base_url = "https://me:literal-secret@example.com", api_key = "literal-secret" }
        """);
    project.env.put("ANTHROPIC_API_KEY", "literal-secret");
    assertThat(project.sanity("--config other.toml config").exits(0).out())
        .contains(
            "harness.session_dir = \"far\"  # " + project.home + "/.config/sanity/config.toml:2",
            "harness.default_timeout = 2  # " + project.home + "/.sanity.toml:2",
            "harness.max_attempts = 3  # other.toml:1",
            "  # $SANITY_CACHE_DIR",
            "sandbox.memory = \"4g\"  # default\n",
            "agents.claude.command = \"claude\"  # preset\n",
            "agents.claude.model = \"m\"",
            "providers.anthropic.api_key = \"${ANTHROPIC_API_KEY}\"",
            "providers.relay.api_key = \"********\"")
        .doesNotContain("literal-secret");
    assertThat(project.sanity("config --json --config other.toml").exits(0).out())
        .doesNotContain("literal-secret");
  }

  @Test
  void textFromTasksAndAgentsStaysTextInReportsAndOnTheTerminal() throws IOException {
    project.replace("tasks/shell/add/task.toml", "Add two numbers", "\\u001b[2Jgone\\nline");
    project.agent(
        "script",
        "cat > add.sh <<'END'\nprintf 'not ok - <img src=x> | [a](b) \\033[2J\\n'; exit\nEND",
        "model_flag = \"-m\"");
    Outcome eval = project.eval("script", "--model <b>|*m*").exits(0);
    assertThat(project.read("out/report.md"))
        .contains("&lt;img src=x&gt; \\| \\[a\\](b)", "&lt;b&gt;\\|\\*m\\*")
        .doesNotContain("<", "\033");
    assertThat(
            eval.out()
                + eval.err()
                + project.sanity("show out").out()
                + project.sanity("list --tasks-dir tasks").out())
        .doesNotContain("\033");
  }

  @Test
  void theReportHasTotalsABarForEachLanguageAndARowForEachTask() throws IOException {
    AddTask.write(project, "other");
    project.agent("half", "grep -q other README.md || " + AddTask.SOLVE, "");
    assertThat(project.eval("half", "--json").exits(0).json()).isEqualTo(project.summary());
    assertThat(project.read("out/report.md"))
        .contains(
            "1 of 2 passed: 50.0% (95% interval 9% to 91%)",
            "| shell | ██████████░░░░░░░░░░ | 50.0% |",
            "| shell/add | pass | 1.00 |",
            "2 public tests failed; 3 hidden tests failed — not ok");
  }

  @Test
  @Tag("slow")
  void aTerminalGetsLiveProgressAndAPipePlainLines() throws Exception {
    project.env.put("TERM", "xterm");
    project.agent("slow", "sleep 1", "");
    String eval = ShellQuoting.join(Project.java()) + " eval --tasks-dir tasks --agent slow";
    assertThat(
            project.shell("script -qec " + ShellQuoting.quote(eval) + " /dev/null").exits(0).out())
        .containsPattern("agent +\\d s  shell/add")
        .contains("\033[J");
    Outcome piped = project.shell(eval).exits(0);
    assertThat(piped.out() + piped.err())
        .contains("[1/1] FAIL shell/add")
        .doesNotContain("\033", "\r");
  }

  @Test
  void bashCompletesCommands() throws Exception {
    project.write("completion.bash", project.sanity("completion bash").exits(0).out());
    String script =
        ". ./completion.bash; COMP_WORDS=(sanity ev); COMP_CWORD=1; COMP_LINE='sanity ev'; _complete_sanity; echo ${COMPREPLY[@]}";
    assertThat(project.start(List.of("bash", "-c", script), "").await().out()).isEqualTo("eval\n");
    assertThat(project.sanity("completion fish").exits(0).out()).contains("--keep-workspaces");
    assertThat(project.sanity("completion powershell").exits(0).out())
        .contains("--keep-workspaces");
  }

  @Test
  void helpAndVersionGoToStdout() {
    assertThat(project.sanity("version").exits(0).out())
        .matches("sanity \\d.*\ncommit .*\nbuilt \\d.*\n");
    assertThat(project.sanity("--help").exits(0).out()).contains("verify", "Exit codes");
    assertThat(project.sanity("init --help").exits(0).out())
        .isEqualTo(project.sanity("help init").exits(0).out())
        .contains("TASK");
  }
}
