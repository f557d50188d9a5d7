package dev.sanityeval.environment.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.SandboxContract;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.process.ShellQuoting;
import dev.sanityeval.testing.ProjectTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class BubblewrapReaperTest extends ProjectTest {
  private HostServices host;
  private Path program;

  /**
   * It cannot report its status, as when sanity has been killed, and so leaves its child behind.
   */
  @BeforeEach
  void writeABubblewrapThatDiesWhileStarting() throws IOException {
    host = SandboxContract.hostOf(project);
    Path real = host.environment().findProgram("bwrap").orElse(null);
    if (real == null) {
      real = host.installHelper("bubblewrap").resolve("bin/bwrap");
    }
    program = project.root.resolve("dying");
    Files.writeString(
        program,
        "#!/bin/sh\nexec %s \"$@\" 7>/dev/full\n".formatted(ShellQuoting.quote(real.toString())));
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
  }

  @AfterEach
  void removeScratch() throws IOException {
    host.scratch().close();
  }

  @Test
  void closingTheBackEndKillsASandboxThatNeverGotItsGoAhead() throws Exception {
    SystemMounts system = new SystemMounts(host.scratch().fresh("system"));
    String scratch = host.scratch().root().toString();
    try (BubblewrapBackend backend =
        new BubblewrapBackend(program, false, host, HiddenPaths.around(Set.of()), system)) {
      SandboxSpec spec = SandboxSpec.sealed(project.dir, List.of(), SandboxContract.LIMITS);
      assertThat(backend.start(spec, system.mounts(false)).process().waitFor()).isNotZero();
      assertThat(isRunning(scratch)).isTrue();
    }
    awaitEnd(scratch);
  }

  @Test
  void onceSanityIsKilledItKillsItsOwnSandboxesAndNoOthers() throws Exception {
    try (BubblewrapReaper killed = BubblewrapReaper.start();
        BubblewrapReaper other = BubblewrapReaper.start()) {
      leaveASandbox(killed);
      leaveASandbox(other);

      killed.shell().getOutputStream().close();

      killed.shell().waitFor();
      awaitEnd("sanity-" + killed.id());
      assertThat(isRunning("sanity-" + other.id())).isTrue();
    }
  }

  private void leaveASandbox(BubblewrapReaper reaper) throws Exception {
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(reaper.arguments());
    command.addAll(List.of("--unshare-all", "--die-with-parent", "--json-status-fd", "7", "true"));
    assertThat(host.processes().start(command, Map.of()).waitFor()).isNotZero();
    assertThat(isRunning("sanity-" + reaper.id())).isTrue();
  }

  private static void awaitEnd(String argument) throws InterruptedException {
    while (isRunning(argument)) {
      Thread.sleep(20);
    }
  }

  private static boolean isRunning(String argument) {
    return ProcessHandle.allProcesses()
        .anyMatch(process -> process.info().commandLine().orElse("").contains(argument));
  }
}
