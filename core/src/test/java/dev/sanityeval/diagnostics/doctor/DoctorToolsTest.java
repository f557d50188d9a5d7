package dev.sanityeval.diagnostics.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.DoctorProjectTest;
import dev.sanityeval.testing.Project;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** With the real zsh, Node and pnpm, and with real permissions. */
@Tag("slow")
class DoctorToolsTest extends DoctorProjectTest {
  @Test
  void zshsFilesItsCompletionDumpAndAHangAreFound() throws Exception {
    project.env.put("SHELL", "zsh");
    project.write("../home/.zshenv", "skip_global_compinit=1\nsource ~/gone.zsh\n");
    project.write("../home/.zshrc", "autoload -Uz compinit\ncompinit -u\n");

    doctor("--timeout 60", 1);

    assertThat(only("shell.files"))
        .containsPattern(
            "agent's shell reads [^;]*/\\.zshenv;.*interactive shell reads .*/\\.zshrc");
    assertThat(only("shell.errors"))
        .startsWith("fail: In the agent's shell")
        .contains(".zshenv:source:2", "gone.zsh");
    assertThat(only("shell.writes")).contains(project.home + "/.zcompdump", ".zshrc:2");
    assertThat(project.has("../home/.zcompdump")).isFalse();

    project.write("../home/.zshenv", "skip_global_compinit=1\n");
    project.write(
        "../home/.zshrc", "autoload -Uz compinit\n" + advice(only("shell.writes")) + " -u\n");
    doctor("--timeout 60", 0);
    assertThat(only("shell.writes")).startsWith("ok: ");
  }

  @Test
  void aStartUpFileThatHangsIsEndedAndNamed() throws Exception {
    project.write("../home/.profile", "true\nsleep 600\n");
    doctor("--timeout 3", 1);
    assertThat(only("shell.errors"))
        .contains("did not end in 3 s at " + project.home + "/.profile:2");
  }

  @Test
  void nodesHooksAndPnpmsPromptAreFoundAndTheirFixesWork() throws Exception {
    project.env.putAll(network);
    AgentClis.installPackage(project, "pnpm", "10.20.0");
    project.env.keySet().removeAll(network.keySet());
    project.write("dependency/package.json", "{\"name\": \"d\", \"version\": \"1.0.0\"}");
    project.write(
        "package.json",
        "{\"dependencies\": {\"d\": \"file:dependency\"}, \"engines\": {\"pnpm\": \"10\"}}");
    project.write(".nvmrc", sh("node --version"));
    project.env.put("npm_config_registry", Project.NOWHERE);
    project.env.put("npm_config_update_notifier", "false");
    sh("pnpm install --offline --store-dir ../another-store </dev/null");
    assertThat(project.shell("pnpm install --offline </dev/null").exits(1).out())
        .contains("NO_TTY");
    project.env.put(
        "NODE_OPTIONS", "--require " + project.home + "/gone.js --max-old-space-size=512");
    project.shell("node -e 0").exits(1);

    doctor("--timeout 60", 1);

    assertThat(only("runtime.node") + only("runtime.pnpm"))
        .matches("ok: node .*ok: pnpm 10.20.0.*");
    String hooks = only("permission.node_options");
    assertThat(hooks)
        .startsWith("fail: ")
        .contains("Cannot find module")
        .doesNotContain("unset", "export");
    assertThat(sh(advice(hooks).replace("COMMAND", "node -p process.env.NODE_OPTIONS")))
        .isEqualTo("--max-old-space-size=512\n");
    assertThat(only("permission.terminal")).startsWith("fail: ").contains("NO_TTY");

    project.write("../home/gone.js", "");
    sh(advice(only("permission.terminal")) + " --offline </dev/null");
    doctor("--timeout 60", 0);
    assertThat(only("permission.node_options")).startsWith("warn: ").contains("gone.js");
    assertThat(only("permission.terminal")).startsWith("ok: ");
  }

  @Test
  void anUnwritableWorkspaceAndCacheFailAndTheirFixesWork() throws Exception {
    // Without this capability, modes bind root too.
    List<String> command =
        new ArrayList<>(
            sh("id -u").equals("0\n")
                ? List.of("setpriv", "--bounding-set=-dac_override")
                : List.of());
    command.addAll(Project.java());
    putOnPath("bin/npm", "");
    sh("mkdir -p ~/.npm/_cacache; chmod a-w ~/.npm/_cacache .");

    keep(project.start(command, "doctor --json").await().exits(1));

    assertThat(only("permission.workspace"))
        .startsWith("fail: Nothing can be written in " + project.dir + " (r-x");
    assertThat(only("permission.cache"))
        .startsWith("fail: ")
        .contains("/.npm/_cacache", "npm_config_cache");
    assertThat(only("harness.disk")).startsWith("fail: ").contains("eval-results");
    sh(advice(only("permission.workspace")) + "; " + advice(only("permission.cache")));
    keep(project.start(command, "doctor --json").await().exits(0));
  }

  @Test
  void aFullDiskIsAFailureAndStopsARun() throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "-rm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=8m tmpfs \"$TMPDIR\" && exec \"$@\"",
                "sh"));
    command.addAll(Project.java());

    keep(project.start(command, "doctor --json").await().exits(1));

    assertThat(only("harness.disk")).startsWith("fail: ").contains("is full", "TMPDIR");
    assertThat(only("harness.user")).startsWith("warn: ").contains("root", "user namespace");
    assertThat(
            project
                .start(command, "eval --tasks-dir tasks --agent noop --no-sandbox")
                .await()
                .exits(3)
                .err())
        .contains("is full", "No agent was started");
  }
}
