package dev.sanityeval.environment.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.testing.MockServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every back end that claims to isolate does. */
public abstract class ConfinedContract extends SandboxContract {
  @Test
  void runsAsAnOrdinaryUserWithNoCapabilities() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(output(sandbox, "id -u; grep -E 'CapEff|NoNewPrivs|SigIgn' /proc/self/status"))
          .doesNotStartWith("0\n")
          .contains("CapEff:\t0000000000000000", "NoNewPrivs:\t1")
          .containsPattern("SigIgn:\t0+[0-9a-f]*0\n");
    }
  }

  @Test
  void seesNothingOfTheHostButItsPrograms() throws IOException {
    try (Sandbox sandbox = open()) {
      for (Object path :
          List.of(
              project.dir,
              project.home,
              host.scratch().root(),
              Path.of("pom.xml").toAbsolutePath(),
              "/etc/shadow")) {
        assertThat(run(sandbox, sh("test -e " + path)).exit().code()).as("%s", path).isEqualTo(1);
      }
      assertThat(output(sandbox, "cat /proc/[0-9]*/cmdline")).doesNotContain("java");
    }
  }

  @Test
  void writesOnlyWhereItMay() throws IOException {
    Path shared = project.write("shared/file", "text").getParent();
    try (Sandbox sandbox =
        open(
            new Mount.Bind(shared, "/ro", false),
            new Mount.Bind(shared, "/rw", true),
            new Mount.Empty("/scratch"))) {
      String script =
          "for d in / /usr /etc /ro /rw /scratch /tmp $HOME .; do touch $d/new 2>/dev/null && echo $d; done";
      assertThat(output(sandbox, script).lines())
          .containsExactly("/rw", "/scratch", "/tmp", Sandbox.HOME, ".");
    }
  }

  @Test
  void hiddenPathsAreMaskedInsideAMount() throws IOException {
    Path shared = project.write("shared/open", "open").getParent();
    hidden.add(project.write("shared/secret", "secret"));
    hidden.add(project.write("shared/tasks/answer", "secret").getParent());
    try (Sandbox sandbox = open(new Mount.Bind(shared, "/shared", true))) {
      String script =
          "cd /shared; (echo x > secret; echo x > tasks/answer; rm -r secret tasks) 2>/dev/null; grep -rh .";
      assertThat(output(sandbox, script)).isEqualTo("open\n");
    }
    assertThat(project.read("shared/secret") + project.read("shared/tasks/answer"))
        .isEqualTo("secretsecret");
  }

  @Test
  void aHiddenPathCannotBeMovedAwayFromItsMask() throws IOException {
    hidden.add(project.write("shared/a/b/secret", "secret"));
    try (Sandbox sandbox = open(new Mount.Bind(project.dir.resolve("shared"), "/shared", true))) {
      assertThat(
              output(
                  sandbox,
                  "cd /shared; (mv a/b a/c; mv a d) 2>/dev/null; touch a/b/new; grep -r secret"))
          .isEmpty();
    }
    assertThat(project.filesWith("shared", "secret"))
        .allMatch(path -> path.endsWith("/secret"))
        .contains("a/b/secret");
  }

  @Test
  public void reachesTheHostsLoopbackOnlyWhenOnline() throws IOException {
    try (MockServer server =
        new MockServer((_, exchange) -> MockServer.send(exchange, 200, "text/plain", "reached"))) {
      try (Sandbox sandbox = open()) {
        assertThat(output(sandbox, "curl -s " + server.url() + "; echo $?")).isEqualTo("7\n");
      }
      try (Sandbox sandbox = open(SandboxSpec.sealed(workspace, List.of(), LIMITS).withNetwork())) {
        assertThat(output(sandbox, "curl -s " + server.url())).isEqualTo("reached");
      }
    }
  }

  @Test
  void aCommandCanNeitherEndTheSandboxNorForgeItsExitCode() throws IOException {
    try (Sandbox sandbox = open()) {
      Ran ran =
          run(
              sandbox,
              sh(
                  "for s in $(seq 1 31); do kill -$s 1; done; kill -9 -1; for f in 0 1 2 3; do echo 0 > /proc/1/fd/$f; done; exit 9"));
      assertThat(ran.exit().code()).isEqualTo(9);
      assertThat(output(sandbox, "echo next")).isEqualTo("next\n");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "head -c 1000000000 /dev/zero | tail -c 900000000 | sleep 30",
        "head -c 150000000 /dev/zero | tee /tmp/a > $HOME/b; sleep 30",
        "head -c 400000000 /dev/zero > /dev/shm/a; sleep 30"
      })
  void theMemoryLimitCoversProcessesAndInMemoryFiles(String script) throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(run(sandbox, sh(script)).exit().reason())
          .isEqualTo(ExitStatus.Reason.MEMORY_LIMIT);
    }
  }

  @Test
  void memoryThatForksShareCountsOnce() throws IOException {
    try (Sandbox sandbox = open()) {
      String script =
          "v=$(head -c 20000000 /dev/zero | tr '\\0' x); for i in $(seq 20); do (sleep 0.5; :) & done; wait";
      assertThat(run(sandbox, sh(script)).exit().succeeded()).isTrue();
    }
  }

  @Test
  void theProcessLimitEndsTheSandbox() throws IOException {
    String sleep = uniqueSleep();
    try (Sandbox sandbox = open()) {
      Ran ran = run(sandbox, sh("for i in $(seq 200); do " + sleep + " & done; wait"));
      assertThat(ran.exit().reason()).isEqualTo(ExitStatus.Reason.PROCESS_LIMIT);
    }
    assertThat(isRunning(sleep)).isFalse();
  }

  @Test
  public void theCpuLimitHolds() throws IOException {
    try (Sandbox sandbox =
        open(SandboxSpec.sealed(workspace, List.of(), new ResourceLimits(256L << 20, 64, 0.5)))) {
      assertThat(output(sandbox, "nproc")).isEqualTo("1\n");
    }
  }

  @Test
  void separateStreamsCannotBeReplacedAndKeepTheLimits() throws IOException {
    MemoryPipe stdout = new MemoryPipe();
    Streams streams = new Streams(new MemoryPipe().source(), stdout, new MemoryPipe());
    try (Sandbox sandbox = openWithSeparateStreams()) {
      String replace =
          "for f in 0 2; do p=$(readlink /proc/$$/fd/$f); test -p $p && ! rm -f $p && ! touch $p.x && echo kept; done; echo 0 >&2; exit 9";
      assertThat(sandbox.run(sh(replace), streams).code()).isEqualTo(9);
      assertThat(stdout.toString(UTF_8)).isEqualTo("kept\nkept\n");
      assertThat(sandbox.run(sh("for i in $(seq 200); do sleep 30 & done; wait"), streams).reason())
          .isEqualTo(ExitStatus.Reason.PROCESS_LIMIT);
    }
  }
}
