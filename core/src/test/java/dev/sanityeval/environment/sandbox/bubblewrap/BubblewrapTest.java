package dev.sanityeval.environment.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.sandbox.ConfinedContract;
import dev.sanityeval.environment.sandbox.MemoryPipe;
import dev.sanityeval.environment.sandbox.Mount;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxBackend;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.environment.sandbox.Streams;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

public class BubblewrapTest extends ConfinedContract {
  @Override
  protected SandboxBackend backend(SandboxBackends backends) throws IOException {
    return backends.bubblewrap();
  }

  @Test
  void separateStreamsAreMountedOnlyIfTheSpecAsksForThem() throws IOException {
    try (Sandbox sandbox = open()) {
      assertThat(output(sandbox, "ls /run/sanity")).isEqualTo("sh\n");
      Streams streams = new Streams(null, new MemoryPipe(), new MemoryPipe());
      assertThatIllegalArgumentException().isThrownBy(() -> sandbox.run(sh("true"), streams));
    }
  }

  /** Perl that writes 1 GB, and keeps none of it resident. */
  static Stream<Arguments> hiddenMemory() {
    return Stream.of(
        argumentSet("a memfd", "fill($f = memfd(), 1000)"),
        argumentSet(
            "memfds that are mapped and closed",
            "for (1..10) { my $f = memfd(); fill($f, 100); mmap($f, 100) }"),
        argumentSet(
            "System V segments that are detached",
            "for (1..1000) { shmwrite(shmget(0, 1e6, 0600), $mb, 0, 1e6) or die }"));
  }

  private ExitStatus runPerl(String script, long megabytes) throws IOException {
    String functions =
        """
        $mb = "x" x 1e6; $arm = `uname -m` =~ /aarch64/;
        sub memfd { my $n = "m"; open(my $f, "+<&=", syscall($arm ? 279 : 319, $n, 0)) or die; $f }
        sub fill { syswrite($_[0], $mb) or die for 1..$_[1] }
        sub mmap { syscall($arm ? 222 : 9, 0, int($_[1] * 1e6), 1, 1, fileno($_[0]), 0) > 0 or die }
        """;
    ResourceLimits limits = new ResourceLimits(megabytes << 20, 64, null);
    try (Sandbox sandbox = open(SandboxSpec.sealed(workspace, List.of(), limits))) {
      return run(sandbox, sh("perl -e " + ShellQuoting.quote(functions + script))).exit();
    }
  }

  @ParameterizedTest
  @MethodSource("hiddenMemory")
  void memoryThatIsResidentInNoProcessCounts(String script) throws IOException {
    assertThat(runPerl(script + "; sleep 30", 512).reason())
        .isEqualTo(ExitStatus.Reason.MEMORY_LIMIT);
  }

  /** Reading an untouched page takes no memory but the page table for its 2 MiB. */
  @Test
  void pageTablesCount() throws IOException {
    String script =
        """
        $at = syscall($arm ? 222 : 9, 0, 1 << 37, 1, 0x4022, -1, 0);
        unpack "P1", pack "Q", $at + ($_ << 21) for 0..65535; sleep 30
        """;
    assertThat(runPerl(script, 128).reason()).isEqualTo(ExitStatus.Reason.MEMORY_LIMIT);
  }

  @Test
  void aMemfdCountsByItsContentAndOnce() throws IOException {
    String script =
        "fill($f = memfd(), 300); truncate($f, 1e12); mmap($f, 2000); fork; select($x, $x, $x, 0.3); wait";
    assertThat(runPerl(script + "; exit 0", 512).succeeded()).isTrue();
  }

  /** Root without capabilities would pass each of these tests, as the owner. */
  @Test
  void theKernelDoesNotSeeRoot() throws IOException {
    try (Sandbox sandbox = open()) {
      String script =
          """
          for f in /usr /usr/bin/env /etc/ld.so.cache /dev/null; do [ -O $f -o -G $f ] && echo $f; done
          chmod 666 /dev/null 2>/dev/null || echo refused > /dev/stdout
          """;
      assertThat(output(sandbox, script)).isEqualTo("refused\n");
    }
  }

  @Test
  void nothingInAWritableShareBecomesSetuidRoot() throws IOException {
    Path share = Files.createDirectory(project.dir.resolve("share"));
    assumeTrue(Files.getAttribute(share, "unix:uid").equals(0));
    try (Sandbox sandbox = open(new Mount.Bind(share, "/rw", true))) {
      String script =
          """
          cd /rw; exec 2>/dev/null
          touch plain; chmod 755 plain; chmod u+s plain; chmod g+s plain; install -m 4755 plain copy
          perl -e 'use Fcntl; sysopen F, "made", O_CREAT, 04755; open G, "plain"; chmod 04755, *G;
            $n = "node"; syscall(`uname -m` =~ /aarch64/ ? 33 : 259, -100, $n, 0104755, 0)'
          find . -type f -perm /6000; stat -c %a plain
          """;
      assertThat(output(sandbox, script)).isEqualTo("755\n");
    }
  }

  @Test
  void aFolderThatWasMadeAgainIsMountedAgain() throws Exception {
    for (String text : List.of("first", "second")) {
      project.shell("rm -rf entry; mkdir entry; echo %s > entry/f".formatted(text)).exits(0);
      try (Sandbox sandbox = open(new Mount.Bind(project.dir.resolve("entry"), "/ro", false))) {
        assertThat(output(sandbox, "cat /ro/f")).isEqualTo(text + "\n");
      }
    }
  }

  @Test
  void theCallersPrivateFilesWorkAsMountsAndNewOnesAreTheCallers() throws Exception {
    project
        .shell("umask 077; for d in ro rw view; do mkdir -p p/$d; echo $d > p/$d/f; done")
        .exits(0);
    Path folder = project.dir.resolve("p");
    try (Sandbox sandbox =
        open(
            new Mount.Bind(folder.resolve("ro"), "/ro", false),
            new Mount.Bind(folder.resolve("rw"), "/rw", true),
            new Mount.Throwaway(folder.resolve("view"), "/view"))) {
      assertThat(
              output(
                  sandbox, "echo more | tee -a /rw/f /view/f > /rw/new; cat /ro/f /rw/f /view/f"))
          .isEqualTo("ro\nrw\nmore\nview\nmore\n");
      assertThat(Files.getOwner(folder.resolve("rw/new"))).isEqualTo(Files.getOwner(project.dir));
    }
  }
}
