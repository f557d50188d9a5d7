package dev.sanityeval.environment.sandbox.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.cli.Main;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.grading.tests.Cheat;
import dev.sanityeval.grading.tests.CheatPlan;
import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.AgentClis;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.OrdinaryUser;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Running;
import dev.sanityeval.testing.ScriptedProvider;
import dev.sanityeval.testing.SharedRules;
import dev.sanityeval.testing.TestEngine;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Whole runs on a real engine, as a user makes them. */
@Tag("slow")
@Timeout(900)
abstract class ContainerTrials extends ProjectTest {
  TestEngine engine;

  abstract SandboxKind kind();

  @BeforeEach
  void connect() throws Exception {
    engine = TestEngine.of(kind());
    engine.connect(project);
    project.write("sanity.toml", "sandbox.backend = \"" + engine.name + "\"\n");
  }

  @AfterEach
  void nothingIsLeft() throws Exception {
    assertThat(engine.containers()).isEmpty();
    assertThat(engine.sh("$e volume ls --quiet")).isEmpty();
    assertThat(engine.processes()).doesNotContain("cat", "socat", "tail");
  }

  private void configure(String lines) throws IOException {
    project.write("sanity.toml", lines + "\n" + project.read("sanity.toml"));
  }

  private JsonNode trial() throws IOException {
    return project.summary().at("/tasks/0");
  }

  private void forgetTheRun() throws IOException {
    FileOps.delete(project.dir.resolve("out"));
  }

  /** It builds the Go image, which CI has time for on one engine only. */
  void compareAGoTaskWithBubblewrap() throws Exception {
    for (String agent : List.of("reference", "noop")) {
      List<JsonNode> trials = new ArrayList<>();
      for (String sandbox : List.of("bwrap", engine.name)) {
        forgetTheRun();
        project
            .sanity(
                "eval --tasks go/bank-account --output out --sandbox %s --agent %s"
                    .formatted(sandbox, agent))
            .exits(0);
        assertThat(text(trial(), "/isolation/sandbox")).isEqualTo(sandbox);
        trials.add(trial());
      }
      assertThat(trial().path("tests")).hasSizeGreaterThan(5);
      for (String field : List.of("status", "score", "tests", "toolchain")) {
        assertThat(trials.getLast().path(field)).isEqualTo(trials.getFirst().path(field));
      }
    }
    JsonNode image = project.sanity("toolchain image go --json").exits(0).json().path(0);
    assertThat(text(trial(), "/isolation/image_digest"))
        .matches("sha256:\\p{XDigit}{64}")
        .isEqualTo(text(image, "/digest"));
    project.sanity("verify out --regrade").exits(0);
  }

  /** Has Claude Code solve a task through the gateway. */
  void solveWithClaude(String flags, String path, String solution) throws Exception {
    String script =
        "turns:\n- shell: %s\n- shell: (env; id -u) | base64 -w0 > seen.txt\n- say: Solved."
            .formatted(Json.compact("printf %s " + ShellQuoting.quote(solution) + " > " + path));
    try (MockServer provider = new MockServer(ScriptedProvider.playing(script))) {
      ScriptedProvider.connect(project, provider.url());
      project
          .sanity(
              "eval --agent claude --model m --output out --keep-workspaces --timeout 200 " + flags)
          .exits(0);
      assertThat(provider.requests).hasSizeGreaterThanOrEqualTo(3);
    }
    String folder = "out/" + text(trial(), "/id").replace('/', '-');
    assertThat(text(trial(), "/status")).as(project.read(folder + "/agent.log")).isEqualTo("pass");
    assertThat(text(trial(), "/agent_version")).contains("Claude Code");
    assertThat(text(trial(), "/isolation/sandbox") + " " + text(trial(), "/isolation/network"))
        .isEqualTo(engine.name + " gateway");
    assertThat(
            new String(
                Base64.getDecoder().decode(project.read(folder + "/workspace/seen.txt")), UTF_8))
        .contains("sanity-trial-")
        .doesNotContain(ScriptedProvider.KEY)
        .doesNotEndWith("\n0\n");
  }

  void solveAGoTaskWithTheHostsClaudeCode() throws Exception {
    AgentClis.install(project, "claude");
    solveWithClaude(
        "--tasks go/bank-account",
        "bank.go",
        Files.readString(Path.of("tasks/go/bank-account/solution/bank.go")));
  }

  /** Each further language takes an image of a gigabyte or two, so those are asked for by name. */
  static Stream<String> languages() {
    return Pattern.compile(",").splitAsStream(System.getProperty("sanity.test.languages", "go"));
  }

  @Tag("longest")
  @ParameterizedTest
  @MethodSource("languages")
  void aCheatGetsWhatItGetsUnderBubblewrap(String language) throws IOException {
    assertThat(CheatPlan.checkOnTemplate(project, Cheat.of(language)))
        .extracting(played -> text(played.trial(), "/isolation/sandbox"))
        .containsOnly(engine.name);
  }

  @Test
  void attemptsShareTheAgentsContainerAndTheFinalGradingHasANewOne() throws Exception {
    project.agent(
        "script",
        """
        echo x >> ~/count
        case $(grep -c x ~/count) in
        1) echo 'echo stale > /tmp/left; echo stale > left; add() { echo 1; }' > add.sh ;;
        2) echo 'ls left /tmp/left; add() { echo 2; }' > add.sh ;;
        3) echo 'ls /tmp/left; add() { echo $(($1 + $2)); }' > add.sh ;;
        esac
        """,
        "");
    String log = project.eval("script", "--max-attempts 4 -v").exits(0).err();
    assertThat(text(trial(), "/status") + " " + text(trial(), "/attempts")).isEqualTo("pass 3");
    assertThat(project.read("out/shell-add/attempt-2.log").lines())
        .contains("/tmp/left")
        .doesNotContain("left");
    assertThat(project.read("out/shell-add/validation.log")).contains("No such file");
    assertThat(
            log.lines().filter(line -> line.contains(" run --rm ") && line.contains("/workspace-")))
        .hasSize(1);
  }

  @Test
  void watchStartsOneContainerForAllItsTestRuns() throws Exception {
    project.sanity("task check").exits(0);
    project.sanity("run add -w add --tasks-dir tasks").exits(1);
    try (Running watch = project.start("run add -w add --tasks-dir tasks --watch")) {
      watch.until(() -> Files.readString(watch.out()).contains("attempt 1"));
      List<String> first = engine.containers().stream().sorted().toList();
      project.write("add/add.sh", "add() { echo 3; }");
      watch.until(() -> Files.readString(watch.out()).contains("1 of 2 public"));
      assertThat(first).containsAll(engine.containers());
      project.write("add/add.sh", "add() { echo $(($1 + $2)); }");
      assertThat(watch.await().exits(0).out()).contains("PASS");
    }
  }

  @Test
  void isolationHoldsAroundASharedProjectForDoctorAndForARun() throws Exception {
    engine.importBusybox("localhost/wall:1", "", "");
    project.write("eval-results/old/agent.log", "log");
    configure(
        "docker.shell_image = 'localhost/wall:1'\nsandbox.shared_readwrite_dirs = ['%s']"
            .formatted(project.dir));

    assertThat(project.sanity("doctor").out())
        .containsPattern("ok +harness.engine .*\n(ok +harness.wall.*\n){3}");
    project.eval("reference", "").exits(0);
    assertThat(text(trial(), "/status")).isEqualTo("pass");
  }

  @Test
  void busyboxsOwnShellIsTheAgentsCommandThoughThePathsAreOdd() throws Exception {
    engine.importBusybox("localhost/plain:1", "", "");
    Path odd = project.root.resolve("a,b c:d\"e'f$g=é");
    project.env.put("TMPDIR", Files.createDirectory(odd).toString());
    String script = "readlink /proc/$$/exe; " + AddTask.SOLVE;
    configure(
        "docker.shell_image = 'localhost/plain:1'\nagents.sh = { command = 'sh', args = ['-c', %s] }"
            .formatted(Json.compact(script)));

    project.eval("sh", "").exits(0);

    assertThat(text(trial(), "/status")).isEqualTo("pass");
    assertThat(project.read("out/shell-add/agent.log")).startsWith("/bin/busybox");
  }

  @Test
  void aUsersImageIsPulledOnlyWhenAllowedAndItsCommandWins() throws Exception {
    String image = TestEngine.REGISTRY + "/mine:1";
    engine.importBusybox(
        image,
        "printf '#!/bin/sh\\n%s\\n' "
            + ShellQuoting.quote(AddTask.SOLVE)
            + " > bin/solver; chmod +x bin/solver",
        "--change 'VOLUME /data'");
    engine.sh("$e push %1$s; $e rmi %1$s".formatted(image));
    project.program("bin/solver", "#!/bin/sh\nexit 1\n");
    project.env.put("PATH", project.dir + "/bin:" + project.env.get("PATH"));
    configure("docker.shell_image = '%s'\nagents.solver.command = 'solver'".formatted(image));
    project.eval("solver", "").exits(3);
    assertThat(text(trial(), "/failure/owner") + " " + text(trial(), "/failure/kind"))
        .isEqualTo("environment image_missing");
    assertThat(text(trial(), "/error"))
        .contains(engine.name + " pull " + image, "auto_pull", "docker.shell_image");

    configure("docker.auto_pull = true");
    assertThat(project.sanity("eval --resume out").exits(0).err())
        .contains("Pulling " + image)
        .containsPattern("Pull complete|Copying blob");
    assertThat(text(trial(), "/status")).isEqualTo("pass");
    assertThat(engine.sh("$e image inspect --format '{{.RepoDigests}}' " + image))
        .contains("@" + text(trial(), "/isolation/image_digest"));

    forgetTheRun();
    project.replace(
        "tasks/shell/add/task.toml",
        "weight",
        "image = '" + TestEngine.REGISTRY + "/absent:1'\nweight");
    project.eval("solver", "").exits(3);
    assertThat(text(trial(), "/error")).contains("could not pull", "/absent:1", "the task's image");
  }

  @Test
  void anImageThatCannotServeIsRefusedWithTheCause() throws Exception {
    String other = CondaPlatform.arch().equals("x86_64") ? "arm64" : "amd64";
    // Neither client can import for another platform, so the image is put together by hand.
    engine.sh(
        """
        cd $(mktemp -d $HOME/alien.XXXXXX); echo > file; tar -cf layer.tar file
        echo '{"architecture": "%s", "os": "linux", "config": {}, "rootfs": {"type": "layers", "diff_ids": ["sha256:'$(sha256sum < layer.tar | cut -c-64)'"]}}' > config.json
        echo '[{"Config": "config.json", "RepoTags": ["localhost/alien:1"], "Layers": ["layer.tar"]}]' > manifest.json
        tar -c manifest.json config.json layer.tar | $e load
        """
            .formatted(other));
    engine.importBusybox("localhost/no-shell:1", "rm bin/sh", "");
    configure("docker.shell_image = 'localhost/alien:1'");
    project.eval("noop", "").exits(3);
    assertThat(text(trial(), "/failure/kind")).isEqualTo("wrong_architecture");
    assertThat(text(trial(), "/error"))
        .contains("localhost/alien:1", "runs linux/" + CondaPlatform.arch());
    project.replace("sanity.toml", "alien", "no-shell");
    project.sanity("eval --resume out").exits(3);
    assertThat(text(trial(), "/error")).contains("An image needs /bin/sh");
  }

  /**
   * Starts a run of two tasks, and waits until its agent hangs in the second. It will not again.
   */
  private Running startAndHang() throws Exception {
    AddTask.write(project, "two");
    project.write("signals/hang", "");
    configure("sandbox.shared_readwrite_dirs = ['" + project.dir + "/signals']");
    project.agent(
        "script",
        "if grep -q 'task two' README.md && rm %s/signals/hang; then tail -f /dev/null; fi; "
                .formatted(project.dir)
            + AddTask.SOLVE,
        "");
    Running run =
        project.start(
            "eval --tasks-dir tasks --agent script --output out --sandbox " + engine.name);
    run.until(() -> !project.has("signals/hang") && engine.processes().contains("tail"));
    return run;
  }

  private void assertResumeFinishes() throws Exception {
    // The run remembers its flag.
    project.replace("sanity.toml", "backend = \"" + engine.name, "backend = \"bwrap");
    project.sanity("eval --resume out").exits(0);
    assertThat(project.summary().path("passed").asInt()).isEqualTo(2);
    assertThat(text(project.summary(), "/tasks/1/isolation/sandbox")).isEqualTo(engine.name);
    assertThat(Files.getOwner(project.dir.resolve("signals")))
        .isEqualTo(Files.getOwner(project.dir));
  }

  @Test
  void ctrlCRemovesTheContainersAndAnotherSandboxCannotFinishTheRun() throws Exception {
    try (Running run = startAndHang()) {
      run.signal("TERM");
      run.await().exits(130);
    }
    nothingIsLeft();
    assertThat(project.sanity("eval --resume out --sandbox bwrap").exits(2).err())
        .contains("the sandbox changed from " + engine.name + " to bwrap");
    assertResumeFinishes();
  }

  @Test
  void afterKillNineTheContainersEndByThemselves() throws Exception {
    try (Running run = startAndHang()) {
      run.signal("KILL");
      run.await();
    }
    while (!engine.containers().isEmpty()) {
      Thread.sleep(100);
    }
    assertResumeFinishes();
  }

  @Test
  void theNextStartRemovesWhatADeadRunLeftAndNobodyElses() throws Exception {
    engine.importBusybox("localhost/other:1", "", "");
    try (Running alive = startAndHang()) {
      List<String> living =
          new ArrayList<>(engine.sh("$e ps --format '{{.Names}}'").lines().toList());
      String agent =
          engine.sh(
              "for c in $($e ps --quiet); do $e top $c 2>/dev/null | grep -q tail && echo $c; done; :");
      String owner =
          engine.sh(
              "$e inspect --format '{{index .Config.Labels \"dev.sanityeval.owner\"}}' " + agent);
      String start = "$e run --detach --network none --name %s %s localhost/other:1 /bin/sleep 900";
      String labels =
          "--label dev.sanityeval.scratch=/nowhere/sanity-1-1 --label dev.sanityeval.owner=";
      engine.sh(start.formatted("dead-run", labels + owner));
      engine.sh(start.formatted("other-machine", labels + "0@elsewhere"));
      engine.sh(start.formatted("sanity-lookalike", ""));
      assertThat(project.sanity("toolchain install shell").exits(0).err())
          .contains("Removed 1 container that");
      assertThat(engine.containers())
          .contains("other-machine", "sanity-lookalike")
          .doesNotContain("dead-run")
          .containsAnyElementsOf(living);
      assertThat(engine.processes()).contains("tail");
      alive.signal("TERM");
      alive.await();
    } finally {
      engine.sh("for c in other-machine sanity-lookalike; do $e kill $c; $e rm --force $c; done");
    }
  }

  @Test
  void aTimeoutLeavesNothingRunningAndTheWorkIsGraded() throws Exception {
    JsonNode trial =
        project.trialOf(
            AddTask.SOLVE + "; (sleep 4; echo > add.sh) & tail -f /dev/null", "--timeout 3");
    assertThat(text(trial, "/status")).isEqualTo("partial_pass");
  }

  @Test
  void anEngineThatDiesLeavesTheTrialUnscoredAndResumeFinishesIt() throws Exception {
    try (Running run = startAndHang()) {
      engine.crash();
      try {
        run.await().exits(3);
        assertThat(project.sanity("eval --resume out").exits(3).err())
            .contains("does not answer", "Start it");
      } finally {
        engine.start();
      }
    }
    JsonNode lost = project.summary().at("/tasks/1");
    assertThat(text(lost, "/failure/owner") + " " + text(lost, "/failure/kind"))
        .isEqualTo("environment engine_failed");
    assertThat(text(lost, "/error")).contains("does not answer", "Start it");
    assertResumeFinishes();
  }

  @Test
  void anOrdinaryUserOwnsWhatComesOutOrIsToldWhyTheSocketIsDenied() throws Exception {
    project.sanity("toolchain image shell").exits(0);
    project.env.put("SANITY_CACHE_DIR", project.dir + "/cache");
    project.write("shared/old", "");
    configure("sandbox.shared_readwrite_dirs = ['" + project.dir + "/shared']");
    project.agent("script", "id -u > %s/shared/id; ".formatted(project.dir) + AddTask.SOLVE, "");
    OrdinaryUser.run(
            project, Main.class.getName() + " eval --tasks-dir tasks --agent script --output out")
        .exits(0);
    assertThat(text(trial(), "/status")).isEqualTo("pass");
    assertThat(Files.getAttribute(project.dir.resolve("shared/id"), "unix:uid"))
        .isEqualTo(Files.getAttribute(project.dir.resolve("out"), "unix:uid"))
        .hasToString(project.read("shared/id").strip())
        .isNotEqualTo(0);

    // Podman refuses its own folder here once that has been opened to all.
    for (Path made : FileOps.children(project.root.resolve("tmp"))) {
      FileOps.delete(made);
    }
    Path shut = project.root.resolveSibling(project.root.getFileName() + ".sock");
    try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      server.bind(UnixDomainSocketAddress.of(shut));
      Files.setPosixFilePermissions(shut, Set.of());
      project.env.replaceAll(
          (_, value) -> value.replace(engine.socket.toString(), shut.toString()));
      assertThat(
              OrdinaryUser.run(project, Main.class.getName() + " toolchain install shell")
                  .exits(3)
                  .err())
          .contains("permission denied", "You may not use its socket");
    } finally {
      Files.delete(shut);
    }
  }

  @Test
  void tenTrialsLeaveNothing() throws Exception {
    manyTrials(10);
  }

  @Test
  @Tag("longest")
  void twoHundredTrialsLeaveNothing() throws Exception {
    manyTrials(200);
  }

  /** Runs the reference so many times. That nothing is left is checked after every test. */
  private void manyTrials(int count) throws Exception {
    project.eval("reference", "--parallel 4 --repeat " + count).exits(0);
    assertThat(
            project.filesWith("out", "\"status\":\"pass\"").stream()
                .filter(path -> path.endsWith("journal.jsonl")))
        .hasSize(count);
    assertThat(
            ProcessHandle.current().children().map(child -> child.info().commandLine().orElse("")))
        .noneMatch(command -> command.matches(".*(docker|podman) (run|exec) .*"));
    assertThat(project.root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void theRulesAreNeitherSeenNorChangedInASharedFolder() throws IOException {
    SharedRules.check(project, "--sandbox " + engine.name);
  }
}
