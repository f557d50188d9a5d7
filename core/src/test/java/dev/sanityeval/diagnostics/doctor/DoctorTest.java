package dev.sanityeval.diagnostics.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.results.FormatsTest;
import dev.sanityeval.testing.DoctorProjectTest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest extends DoctorProjectTest {
  private static final String SNAPSHOT =
      "find . ../home ../tmp -mindepth 1 -printf '%p %s %T@\\n' | sort";

  @Test
  void aHealthySetUpHasNoFailureAndIsLeftAsItWas() throws Exception {
    project.write("../home/.profile", "export EDITOR=vi\n");
    project.write("../home/.bashrc", "echo welcome\n");
    project.write(".java-version", Runtime.version().feature() + "\n");
    project.env.put("PATH", System.getProperty("java.home") + "/bin:" + project.env.get("PATH"));
    String before = sh(SNAPSHOT);

    doctor("", 0);

    assertThat(sh(SNAPSHOT)).isEqualTo(before);
    assertThat(FormatsTest.closed("doctor").validate(report())).isEmpty();
    assertThat(only("shell.files"))
        .contains(
            "the agent's shell reads no file",
            project.home + "/.profile",
            project.home + "/.bashrc");
    assertThat(only("runtime.java")).contains(System.getProperty("java.home") + "/bin/java");
    assertThat(
            Stream.of(
                    "shell.errors",
                    "shell.prompts",
                    "shell.writes",
                    "runtime.java",
                    "lock.git",
                    "permission.workspace",
                    "permission.cache",
                    "network.proxy",
                    "network.git_proxy",
                    "network.certificates",
                    "harness.sandbox",
                    "harness.wall.keys",
                    "harness.wall.network",
                    "harness.wall.logs")
                .map(this::only))
        .allMatch(check -> check.startsWith("ok: "));
  }

  @Test
  void startUpFilesThatFailPromptOrWriteAreNamedAndChangeNothing() throws Exception {
    project.env.put(
        "BASH_ENV",
        project.write("../home/env", "export MY_TOKEN=hunter2-0123456789\n$MY_TOKEN\n").toString());
    project.write("../home/.profile", "true\nread -r -p 'Update now? ' answer\n");
    project.write(
        "../home/.bashrc",
        "pyenv() { : >~/shims/lock; rm ~/shims/lock; }\npyenv rehash\necho x >made-here\n");
    sh("mkdir ~/shims");
    String before = sh(SNAPSHOT);

    doctor("", 1);

    assertThat(sh(SNAPSHOT)).isEqualTo(before);
    assertThat(only("shell.errors"))
        .startsWith("fail: In the agent's shell")
        .contains("/home/env: line 2: [redacted]: command not found");
    assertThat(only("shell.prompts"))
        .startsWith("fail: In a login shell, " + project.home + "/.profile:2 reads from stdin");
    assertThat(only("shell.writes"))
        .startsWith("warn: In an interactive shell")
        .contains(project.home + "/shims", project.dir + "/made-here", "--no-rehash");
  }

  @Test
  void startUpThatEndsTheShellOrWantsATerminalIsNamed() throws Exception {
    project.write("../home/.profile", "true\nexit 3\n");
    project.write("../home/.bashrc", "read -r answer </dev/tty\n");

    doctor("", 1);

    assertThat(only("shell.errors"))
        .startsWith("fail: ")
        .contains("code 3 at " + project.home + "/.profile:2");
    assertThat(only("shell.prompts")).contains("/dev/tty", project.home + "/.bashrc:1");
    assertThat(only("shell.writes")).startsWith("warn: Not checked: start-up does not finish");
    assertThat(only("path.missing")).startsWith("warn: Not checked: the PATH of a login shell");
  }

  @Test
  void programsThatOnlyALoginShellFindsAndShadowedOnesAreNamedAndTheFixWorks() throws Exception {
    project.program("../home/my tools/bun", "#!/bin/sh\necho 1.2.3\n");
    project.write("../home/.profile", "PATH=\"$HOME/my tools:$PATH\"\n");
    project.write(".bun-version", "1.2\n");
    putOnPath("../home/new/deno", "");
    putOnPath("../home/old/deno", "");

    doctor("", 1);

    assertThat(only("path.missing"))
        .startsWith("fail: The agent's shell does not find bun, which a login shell finds");
    assertThat(all("path.shadowed"))
        .anyMatch(check ->
            check.startsWith("warn: %1$s/old/deno shadows %1$s/new/deno".formatted(project.home)));
    assertThat(only("runtime.bun")).startsWith("fail: ").contains("my tools/bun is 1.2.3");

    project.env.put(
        "BASH_ENV", project.write("../home/env", advice(only("path.missing"))).toString());
    doctor("", 0);
    assertThat(only("runtime.bun")).startsWith("ok: bun 1.2.3");
  }

  @Test
  void eachRuntimeIsComparedWithEachFileUpToTheTopOfTheRepository() throws Exception {
    putOnPath("../home/.nvm/bin/node", "echo v18.19.0");
    putOnPath("bin/python3", "echo Python 3.11.2");
    putOnPath("bin/pnpm", "echo 8.15.1");
    putOnPath("bin/go", "[ $GOTOOLCHAIN = local ] && echo go version go1.21.5 linux/amd64");
    putOnPath("bin/java", "echo 'openjdk version \"1.8.0_392\"' >&2");
    putOnPath("bin/bun", "echo 'No version is set for bun' >&2; exit 126");
    project.env.put("JAVA_HOME", project.home + "/gone");
    project.write(".nvmrc", "\uFEFF# ours\r\nlts/Iron\r\n");
    project.write(".node-version", "lts/*");
    project.write(".python-version", "3.1\n");
    project.write(
        ".tool-versions",
        "ruby 3.3.0\npython 3.12.1 3.11.2 # either\njava temurin-21.0.2+13.0.LTS\n");
    project.write("go.mod", "module m\n\ngo 1.22 // for range\n");
    project.write(
        "web/package.json",
        """
        {"engines": {"node": "^18.12 || >=20", "bun": ">=1"}, "packageManager": "pnpm@9.1.0+sha512.abc"}
        """);

    doctor("web", 1);

    assertThat(all("runtime.node"))
        .satisfiesExactly(
            check ->
                assertThat(check)
                    .startsWith("fail: The agent gets node 18.19.0")
                    .contains("(nvm)", ".nvmrc asks for lts/Iron"),
            check -> assertThat(check).startsWith("warn: Not checked: ").contains("lts/*"));
    assertThat(only("runtime.python"))
        .startsWith("fail: ")
        .contains(".python-version asks for 3.1.");
    assertThat(only("runtime.pnpm")).startsWith("fail: ").contains("8.15.1", "asks for 9.1.0");
    assertThat(only("runtime.go"))
        .startsWith("fail: ")
        .contains("go 1.21.5", "go.mod:3 asks for 1.22 or later");
    assertThat(only("runtime.java"))
        .startsWith("fail: The agent gets java 8.0")
        .contains(".tool-versions:3");
    assertThat(only("runtime.bun")).startsWith("fail: ").contains("No version is set for bun");
    assertThat(only("runtime.java_home")).startsWith("fail: ");
  }

  @Test
  void graalVmsOwnVersionIsNotTakenForJavas() throws Exception {
    putOnPath("bin/java", "echo 'openjdk version \"17.0.5\"' >&2");
    project.write(".tool-versions", "java graalvm-22.3.0+java17\n");

    doctor(".", 0);

    assertThat(only("runtime.java")).startsWith("ok: ");
  }

  @Test
  void withNoBubblewrapNothingIsInstalledOrRunAndNothingUncheckedIsOk() throws Exception {
    project.env.put("SANITY_CACHE_DIR", project.dir + "/cache");
    sh("mkdir bin; ln -s $(command -v bash) bin/");
    project.env.put("PATH", project.dir + "/bin");
    project.write("../home/.profile", ": >~/ran\n");
    project.write("package.json", "{");

    doctor("", 0);

    assertThat(
            Stream.of(
                    "shell.files",
                    "path.missing",
                    "runtime.files",
                    "lock.git",
                    "network.git_proxy",
                    "harness.sandbox",
                    "harness.wall")
                .map(this::only))
        .allMatch(check -> check.startsWith("warn: Not checked: "));
    assertThat(project.has("cache") || project.has("../home/ran")).isFalse();
  }

  @Test
  void withNoOverlaysARefusedWriteIsSeenAndSilenceIsNotOk() throws Exception {
    wrapBubblewrap("case $* in *--overlay-src*) exit 1; esac");
    project.env.put("SANITY_CACHE_DIR", project.dir + "/cache");
    project.write("../home/.profile", "echo x >~/made\n");
    doctor("", 0);
    assertThat(only("shell.writes")).startsWith("warn: In a login shell").contains("/made");
    assertThat(project.has("../home/made")).isFalse();

    project.write("../home/.profile", "{ echo x >~/made; } 2>/dev/null\n");
    doctor("", 0);
    assertThat(only("shell.writes")).startsWith("warn: Not checked");
  }

  @Test
  void aBlockedSandboxAMissingAgentAndABadKeyAreFailuresWithTheirFixes() throws Exception {
    putOnPath("bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    project.write("sanity.toml", "[agents.mine]\ncommand = \"not-installed\"\n");
    project.env.put("OPENAI_API_KEY", "sk-dummy with a space");

    doctor("--sandbox bwrap", 1);

    assertThat(only("harness.sandbox"))
        .startsWith("fail: ")
        .containsPattern("uid map.* Fix: AppArmor.*apparmor_parser");
    assertThat(only("harness.wall")).startsWith("warn: Not checked");
    assertThat(all("harness.agents").getFirst())
        .startsWith("fail: sanity.toml:2")
        .contains("not-installed");
    assertThat(only("harness.keys"))
        .startsWith("fail: ")
        .contains("has a space")
        .doesNotContain("sk-dummy");
  }

  @Test
  void anEngineThatDoesNotAnswerFailsAndARemoteOneIsNotContacted() throws Exception {
    putOnPath(
        "bin/docker",
        "touch %s/asked; echo 'Cannot connect to the Docker daemon' >&2; exit 1"
            .formatted(project.dir));
    doctor("--sandbox docker", 1);
    assertThat(only("harness.engine"))
        .startsWith("fail: Docker does not answer")
        .contains("Fix: Start it");

    sh("rm asked");
    project.env.put("DOCKER_HOST", "ssh://me@engine.test:22");
    doctor("--sandbox docker", 0);
    assertThat(only("harness.engine")).startsWith("warn: Not checked");
    assertThat(project.has("asked")).isFalse();
  }

  @Test
  void theTerminalGetsEachFixAndNoControlCharacterAndBadSettingsAreAFinding() throws Exception {
    project.write("../home/.profile", "printf 'hello \\033]0;title\\007'\n");
    project.write("sanity.toml", "[harnes]\n");

    assertThat(project.sanity("doctor").exits(1).out())
        .containsPattern("WARN  shell.errors +In a login shell, start-up prints .*hello.*\n +Fix: ")
        .containsPattern("FAIL  harness.settings +sanity.toml:1")
        .containsPattern("\n1 failed, ")
        .doesNotContain("\033");
  }

  @ParameterizedTest
  @CsvSource({
    "nowhere, is not a folder", ". other, unexpected argument", "-- true, goes with --fix",
        "--fix --, takes a command",
    "--fix --json -- true, Leave out --json", "--fix -- not-installed, there is no program",
        "--timeout 0, must be from 1", "--sandbox vm, no back end"
  })
  void wrongUsageIsRefused(String flags, String message) {
    assertThat(project.sanity("doctor " + flags).exits(2).err()).contains(message);
  }
}
