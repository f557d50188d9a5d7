package dev.sanityeval.environment.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.io.LineSplitter;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.Silence;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every back end does. {@link ConfinedContract} adds isolation. */
public abstract class SandboxContract {
  public static final ResourceLimits LIMITS = new ResourceLimits(256L << 20, 64, null);
  private static final Duration PLENTY = Duration.ofMinutes(1);

  public Project project;
  public HostServices host;
  public Path workspace;
  public final Set<Path> hidden = new HashSet<>();

  protected abstract SandboxBackend backend(SandboxBackends backends) throws IOException;

  public record Ran(ExitStatus exit, String output) {}

  @BeforeEach
  void createHost(@TempDir Path temp) throws IOException {
    project = new Project(temp);
    project.env.put("USERS_SECRET", "outside-only");
    workspace = Files.createDirectory(project.root.resolve("workspace"));
    host = hostOf(project);
  }

  public static HostServices hostOf(Project project) throws IOException {
    Silence notices = new Silence();
    Processes processes = new Processes(notices);
    ProcessEnvironment environment = new ProcessEnvironment(project.env, project.dir);
    Conda conda =
        new Conda(
            new CacheFolder(Project.CACHE, processes, notices), environment, processes, notices);
    return new HostServices(
        environment,
        new Installation(),
        processes,
        TempFolders.in(environment.tempFolder()),
        conda,
        notices);
  }

  @AfterEach
  void removeScratch() throws IOException {
    host.scratch().close();
  }

  public Sandbox open(Mount... mounts) throws IOException {
    return open(SandboxSpec.sealed(workspace, List.of(mounts), LIMITS));
  }

  public Sandbox openWithSeparateStreams() throws IOException {
    return open(SandboxSpec.sealed(workspace, List.of(), LIMITS).withSeparateStreams());
  }

  public Sandbox open(SandboxSpec spec) throws IOException {
    return backend(new SandboxBackends(host, HiddenPaths.around(hidden))).open(spec);
  }

  public static Invocation sh(String script) {
    return sh(script, PLENTY);
  }

  public static Invocation sh(String script, Duration timeout) {
    return Invocation.of(List.of("sh", "-c", script), timeout);
  }

  public static Ran run(Sandbox sandbox, Invocation invocation) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    return new Ran(sandbox.run(invocation, output), output.toString(UTF_8));
  }

  public static String output(Sandbox sandbox, String script) throws IOException {
    return run(sandbox, sh(script)).output();
  }

  /** A sleep that this test can tell from every other process of the machine. */
  public static String uniqueSleep() {
    return "sleep 86400." + new Random().nextInt(1 << 30);
  }

  public static boolean isRunning(String command) {
    return ProcessHandle.allProcesses()
        .anyMatch(p -> p.info().commandLine().orElse("").endsWith(command));
  }

  @Test
  void givesTheExitCodeAndBothStreamsInOrder() throws IOException {
    try (Sandbox sandbox = open()) {
      Ran ran = run(sandbox, sh("echo one; echo two >&2; printf 'three\\001'; exit 7"));
      assertThat(ran.output()).isEqualTo("one\ntwo\nthree\1");
      assertThat(ran.exit().code()).isEqualTo(7);
      assertThat(ran.exit().reason()).isEqualTo(ExitStatus.Reason.EXITED);
    }
  }

  @Test
  void argumentsVariablesAndInputStayText() throws IOException {
    String text = "'\"$(touch pwned)` \\ %s é\n# x";
    try (Sandbox sandbox = open()) {
      Invocation invocation =
          Invocation.of(List.of("sh", "-c", "printf %s \"$1\" \"$V\"; cat", "sh", text), PLENTY)
              .withVariables(Map.of("V", text))
              .withInput(text);
      assertThat(run(sandbox, invocation).output()).isEqualTo(text.repeat(3));
    }
    assertThat(workspace).isEmptyDirectory();
  }

  @Test
  void stdinIsClosedAndLargeInputNeedNotBeRead() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(output(sandbox, "cat; echo done")).isEqualTo("done\n");
      Ran ignoring = run(sandbox, sh("echo done").withInput("x".repeat(1 << 20)));
      assertThat(ignoring.output()).isEqualTo("done\n");
      assertThat(ignoring.exit().succeeded()).isTrue();
    }
  }

  @Test
  void startsFromAnEmptyEnvironmentAndAnEmptyHome() throws IOException {
    project.write("../home/.profile", "");
    try (Sandbox sandbox = open()) {
      assertThat(output(sandbox, "env"))
          .doesNotContain("outside-only")
          .contains("HOME=" + sandbox.locate(Sandbox.HOME));
      assertThat(output(sandbox, "ls -A \"$HOME\"; ls -A \"$TMPDIR\"; pwd"))
          .isEqualTo(sandbox.locate(Sandbox.WORKSPACE) + "\n");
    }
  }

  @Test
  void filesAndBackgroundProcessesLastUntilClose() throws IOException {
    String sleep = uniqueSleep();
    try (Sandbox sandbox = open()) {
      output(
          sandbox,
          "echo kept > \"$HOME/a\"; echo made > b; env -i setsid " + sleep + " & echo $! > pid");
      assertThat(output(sandbox, "cat \"$HOME/a\"; kill -0 $(cat pid) && echo alive"))
          .isEqualTo("kept\nalive\n");
    }
    assertThat(workspace.resolve("b")).hasContent("made");
    assertThat(isRunning(sleep)).isFalse();
  }

  @Test
  void theTimeLimitEndsEveryProcessAndLeavesTheSandboxUsable() throws IOException {
    String sleep = uniqueSleep();
    try (Sandbox sandbox = open()) {
      Ran ran =
          run(
              sandbox,
              sh("trap '' TERM; (setsid " + sleep + " &); " + sleep, Duration.ofMillis(300)));
      assertThat(ran.exit().reason()).isEqualTo(ExitStatus.Reason.TIME_LIMIT);
      assertThat(output(sandbox, "echo next")).isEqualTo("next\n");
      assertThat(isRunning(sleep)).isFalse();
    }
  }

  @Test
  void theOutputLimitEndsTheCommand() throws IOException {
    try (Sandbox sandbox = open()) {
      Ran ran = run(sandbox, sh("yes").withOutputLimit(1000));
      assertThat(ran.exit().reason()).isEqualTo(ExitStatus.Reason.OUTPUT_LIMIT);
      assertThat(ran.output()).hasSize(1000);
      assertThat(output(sandbox, "echo next")).isEqualTo("next\n");
    }
  }

  @Test
  void aProgramThatCannotStartDiffersFromOneThatExitsWith127() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(run(sandbox, Invocation.of(List.of("no-such-program"), PLENTY)).exit().reason())
          .isEqualTo(ExitStatus.Reason.NOT_STARTED);
      assertThat(run(sandbox, sh("echo unstarted >&3; no-such-program")).exit().reason())
          .isEqualTo(ExitStatus.Reason.EXITED);
    }
  }

  @Test
  void aCommandThatSignalsItsProcessGroupHarmsOnlyItself() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(run(sandbox, sh("kill 0")).exit().code()).isEqualTo(128 + 15);
      assertThat(output(sandbox, "echo next")).isEqualTo("next\n");
    }
  }

  @Test
  void aFailingOutputStreamFailsTheCall() throws IOException {
    try (Sandbox sandbox = open();
        OutputStream full = new FileOutputStream("/dev/full")) {
      assertThatThrownBy(() -> sandbox.run(sh("yes"), full)).hasMessageContaining("No space left");
    }
  }

  @Test
  void aThrowawayViewNeverChangesItsSource() throws IOException {
    Path source = project.write("cache/warm", "warm").getParent();
    for (int trial = 0; trial < 2; trial++) {
      try (Sandbox sandbox = open(new Mount.Throwaway(source, "/cache"))) {
        String script =
            "cd "
                + sandbox.locate("/cache")
                + "; ls; cat warm; echo x > warm; echo x > new; cat new";
        assertThat(output(sandbox, script)).isEqualTo("warm\nwarmx\n");
      }
    }
  }

  /** bubblewrap dies with the thread that spawned it, unless that is the one that never ends. */
  @Test
  void outlivesTheThreadThatOpenedIt() throws Exception {
    CompletableFuture<Sandbox> opened = new CompletableFuture<>();
    Thread opener =
        Thread.ofPlatform()
            .start(() -> {
              try {
                opened.complete(open());
              } catch (IOException | RuntimeException e) {
                opened.completeExceptionally(e);
              }
            });
    opener.join();
    try (Sandbox sandbox = opened.get()) {
      assertThat(output(sandbox, "sleep 0.3; echo alive")).isEqualTo("alive\n");
    }
  }

  @Test
  void cancellingStopsARunningCommand() throws IOException {
    String sleep = uniqueSleep();
    try (Sandbox sandbox = open()) {
      OutputStream cancelOnOutput = new LineSplitter(100, _ -> host.processes().cancel());
      assertThatThrownBy(() -> sandbox.run(sh("echo started; " + sleep), cancelOnOutput))
          .isInstanceOf(CancelledException.class);
    }
    assertThat(isRunning(sleep)).isFalse();
  }

  @Test
  void closingAfterACancellationWaitsForProcessesThatWereStillStarting() throws IOException {
    String sleep = uniqueSleep();
    Invocation forking =
        sh(
            "for n in $(seq 100); do %s & [ $n != 10 ] || echo started; done; wait"
                .formatted(sleep));
    try (Sandbox sandbox = open()) {
      OutputStream cancelOnOutput = new LineSplitter(100, _ -> host.processes().cancel());
      assertThatThrownBy(() -> sandbox.run(forking, cancelOnOutput))
          .isInstanceOf(CancelledException.class);
    }
    assertThat(isRunning(sleep)).isFalse();
  }

  @Test
  void theGatewayUrlLeadsToItsSocketEvenAfterATimeoutAndOnTheHostsNetwork() throws IOException {
    try (TempFolders sockets = TempFolders.in(Path.of("/tmp"));
        ServerSocketChannel endpoint = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Path socket = sockets.fresh("gateway");
      endpoint.bind(UnixDomainSocketAddress.of(socket));
      Thread.startVirtualThread(() -> greet(endpoint));
      SandboxSpec spec = SandboxSpec.sealed(workspace, List.of(), LIMITS).withGateway(socket);
      for (SandboxSpec either : List.of(spec, spec.withNetwork())) {
        try (Sandbox sandbox = open(either)) {
          String ask = "curl -s " + sandbox.gatewayUrl();
          assertThat(output(sandbox, ask)).isEqualTo("hello");
          run(sandbox, sh("sleep 100", Duration.ofMillis(100)));
          assertThat(output(sandbox, ask)).isEqualTo("hello");
        }
      }
    }
  }

  private static void greet(ServerSocketChannel endpoint) {
    while (endpoint.isOpen()) {
      try (SocketChannel client = endpoint.accept()) {
        client.read(ByteBuffer.allocate(4096));
        client.write(UTF_8.encode("HTTP/1.0 200 OK\r\n\r\nhello"));
      } catch (IOException _) {
        // Closed.
      }
    }
  }

  @Test
  void aMonitorCanEndACommandOrGiveItMoreTime() throws IOException {
    try (Sandbox sandbox = open(SandboxSpec.sealed(workspace, List.of(), LIMITS))) {
      assertThat(run(sandbox, sh("sleep 100").withMonitor(() -> true)).exit().reason())
          .isEqualTo(ExitStatus.Reason.HALTED);
      CommandMonitor generous =
          new CommandMonitor() {
            @Override
            public boolean shouldStop() {
              return false;
            }

            @Override
            public Duration credit() {
              return PLENTY;
            }
          };
      assertThat(
              run(sandbox, sh("sleep 0.3", Duration.ofMillis(1)).withMonitor(generous))
                  .exit()
                  .succeeded())
          .isTrue();
    }
  }

  @Test
  void endingTheProcessesKeepsTheFiles() throws IOException {
    String sleep = "sleep " + new Random().nextInt(100_000, 1_000_000);
    try (Sandbox sandbox = open(SandboxSpec.sealed(workspace, List.of(), LIMITS))) {
      output(sandbox, "echo kept > $HOME/file; setsid " + sleep + " &");
      sandbox.endProcesses();
      assertThat(isRunning(sleep)).isFalse();
      assertThat(output(sandbox, "cat $HOME/file")).isEqualTo("kept\n");
    }
  }

  @Test
  void separateStreamsCarryMuchBinaryDataWithoutDeadlock() throws IOException {
    byte[] noise = new byte[3 << 20];
    new Random(1).nextBytes(noise);
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    try (Sandbox sandbox = openWithSeparateStreams()) {
      ExitStatus exit =
          sandbox.run(
              sh("tee copy; cat copy >&2 & cat copy; wait; printf '\\001' >&2; exit 7"),
              new Streams(new ByteArrayInputStream(noise), stdout, stderr));

      assertThat(exit.code()).isEqualTo(7);
    }
    assertThat(stdout.toByteArray())
        .isEqualTo(ByteBuffer.allocate(2 * noise.length).put(noise).put(noise).array());
    assertThat(stderr.toByteArray())
        .isEqualTo(ByteBuffer.allocate(noise.length + 1).put(noise).put((byte) 1).array());
  }

  @Test
  void separateAndMergedCommandsCanAlternate() throws IOException {
    Invocation invocation =
        sh("printf warning >&2; cat; printf again >&2; kill -9 $$").withInput("ok 1\n");
    try (Sandbox sandbox = openWithSeparateStreams()) {
      for (int round = 0; round < 2; round++) {
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        ByteArrayOutputStream stderr = new ByteArrayOutputStream();
        sandbox.run(invocation, new Streams(null, stdout, stderr));

        assertThat(stdout.toString(UTF_8)).isEqualTo("ok 1\n");
        assertThat(stderr.toString(UTF_8)).isEqualTo("warningagain");
        assertThat(run(sandbox, invocation).output()).startsWith("warningok 1\nagain");
      }
    }
  }

  @Test
  void aCommandAnswersEachRequestBeforeTheNextAndSeesTheEndOfItsInput() throws Exception {
    MemoryPipe requests = new MemoryPipe();
    MemoryPipe answers = new MemoryPipe();
    try (Sandbox sandbox = openWithSeparateStreams()) {
      Future<ExitStatus> exit =
          Pipes.inBackground(
              "command",
              () -> {
                try (answers) {
                  return sandbox.run(
                      sh("while read -r n; do printf \"$n\\\\001\"; done; printf end"),
                      new Streams(requests.source(), answers, OutputStream.nullOutputStream()));
                }
              });
      for (int n = 0; n < 10; n++) {
        requests.write((n + "\n").getBytes(UTF_8));
        assertThat(answers.source().readNBytes(2)).containsExactly('0' + n, 1);
      }
      requests.close();

      assertThat(answers.source()).hasContent("end");
      assertThat(exit.get().succeeded()).isTrue();
    }
  }

  @Test
  void separateStreamsKeepTheTimeoutWhenNobodyWritesOrReads() throws IOException {
    String sleep = uniqueSleep();
    try (Sandbox sandbox = openWithSeparateStreams()) {
      ExitStatus exit =
          sandbox.run(
              sh(sleep + " & head -c 5000000 /dev/zero; cat", Duration.ofSeconds(1)),
              new Streams(new MemoryPipe().source(), new MemoryPipe(), new MemoryPipe()));

      assertThat(exit.reason()).isEqualTo(ExitStatus.Reason.TIME_LIMIT);
      assertThat(isRunning(sleep)).isFalse();
      assertThat(output(sandbox, "cat; echo next")).isEqualTo("next\n");
    }
  }

  @Test
  void separateStreamsShareOneOutputLimit() throws IOException {
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    try (Sandbox sandbox = openWithSeparateStreams()) {
      for (String script : List.of("yes >&2", "head -c 600 /dev/zero; head -c 600 /dev/zero >&2")) {
        stdout.reset();
        stderr.reset();
        ExitStatus exit =
            sandbox.run(sh(script).withOutputLimit(1000), new Streams(null, stdout, stderr));

        assertThat(exit.reason()).isEqualTo(ExitStatus.Reason.OUTPUT_LIMIT);
        assertThat(stdout.size() + stderr.size()).isEqualTo(1000);
      }
      assertThat(output(sandbox, "echo next")).isEqualTo("next\n");
    }
  }

  @Test
  void separateStreamsNeedNotBeReadAndLeaveNoProcess() throws IOException {
    String sleep = uniqueSleep();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(new byte[1 << 20]), new MemoryPipe(), new MemoryPipe());
    try (Sandbox sandbox = openWithSeparateStreams()) {
      assertThat(sandbox.run(sh(sleep + " &"), streams).succeeded()).isTrue();
      assertThat(sandbox.run(Invocation.of(List.of("no-such-program"), PLENTY), streams).reason())
          .isEqualTo(ExitStatus.Reason.NOT_STARTED);
    }
    assertThat(isRunning(sleep)).isFalse();
  }
}
