package dev.sanityeval.environment.sandbox.bubblewrap;

import static dev.sanityeval.environment.sandbox.SandboxContract.LIMITS;
import static dev.sanityeval.environment.sandbox.SandboxContract.run;
import static dev.sanityeval.environment.sandbox.SandboxContract.sh;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.environment.SandboxBackends;
import dev.sanityeval.environment.cache.CacheFolder;
import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.sandbox.HiddenPaths;
import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.testing.Project;
import dev.sanityeval.testing.ProjectTest;
import dev.sanityeval.testing.Silence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real sandboxes, and a folder that imitates the kernel's files. It enforces nothing. */
class DelegatedCgroupTest extends ProjectTest {
  private static final String SCOPE = "user.slice/user@1000.service/app.slice/run-1.scope";

  private static final String SELF = Long.toString(ProcessHandle.current().pid());

  private final Silence notices = new Silence();
  private HostServices host;

  @BeforeEach
  void createHost() throws IOException {
    project.env.put("PATH", project.dir + "/bin:" + project.env.get("PATH"));
    Processes processes = new Processes(notices);
    ProcessEnvironment environment = new ProcessEnvironment(project.env, project.dir);
    CacheFolder cache = new CacheFolder(Project.CACHE, processes, notices);
    Conda conda = new Conda(cache, environment, processes, notices);
    TempFolders scratch = TempFolders.in(environment.tempFolder());
    host = new HostServices(environment, new Installation(), processes, scratch, conda, notices);
  }

  @AfterEach
  void removeScratch() throws IOException {
    host.scratch().close();
  }

  private Optional<DelegatedCgroup> find(
      String line, String controllers, String delegate, String members) throws IOException {
    project.write("proc/self/cgroup", line.replace("SCOPE", SCOPE) + "\n");
    project.write(inScope("cgroup.controllers"), controllers + "\n");
    project.write(inScope("cgroup.procs"), members.replace("SELF", SELF).replace(' ', '\n') + "\n");
    project.write(inScope("cgroup.subtree_control"), "");
    project.program(
        "bin/systemctl",
        "#!/bin/sh\n[ \"$*\" = '--user show --property=Delegate -- run-1.scope' ] && echo Delegate="
            + delegate);
    return DelegatedCgroup.take(project.dir, host);
  }

  private static String inScope(String name) {
    return "sys/fs/cgroup/" + SCOPE + "/" + name;
  }

  @ParameterizedTest
  @CsvSource({
    "0::/SCOPE, cpu memory pids, yes, SELF, true",
    "0::/SCOPE, cpu memory pids, yes, 41 SELF, false",
    "0::/SCOPE/sanity, memory pids, yes, SELF, false",
    "0::/SCOPE, cpu memory pids, no, SELF, false",
    "0::/SCOPE, cpu pids, yes, SELF, false",
    "4:memory:/SCOPE, memory pids, yes, SELF, false",
    "0::/, memory pids, yes, SELF, false"
  })
  void onlyADelegatedCgroupWithBothControllersAndNoOtherProcessIsChanged(
      String line, String controllers, String delegate, String members, boolean used)
      throws IOException {
    assertThat(find(line, controllers, delegate, members).isPresent()).isEqualTo(used);

    assertThat(project.read(inScope("cgroup.subtree_control")))
        .isEqualTo(used ? "+memory +pids" : "");
    String moved = inScope("sanity-" + SELF + "/cgroup.procs");
    assertThat(project.has(moved) ? project.read(moved) : "").isEqualTo(used ? SELF : "");
  }

  @Test
  void theLastBackEndToCloseLeavesTheCgroupAsItWas() throws IOException {
    DelegatedCgroup first = find("0::/SCOPE", "memory pids", "yes", "SELF").orElseThrow();
    project.write("proc/self/cgroup", "0::/" + SCOPE + "/sanity-" + SELF + "\n");
    project.write(inScope("cgroup.procs"), "");
    DelegatedCgroup second = DelegatedCgroup.take(project.dir, host).orElseThrow();
    Files.createDirectory(second.folder().resolve("sandbox-1"));

    for (DelegatedCgroup part : List.of(first, second)) {
      assertThat(project.read(inScope("cgroup.subtree_control"))).isEqualTo("+memory +pids");
      // The kernel's own files do not keep a cgroup from being removed.
      Files.delete(part.folder().resolve("cgroup.subtree_control"));
      part.close();
      assertThat(part.folder()).doesNotExist();
    }

    assertThat(project.read(inScope("cgroup.subtree_control"))).isEqualTo("-memory -pids");
    assertThat(project.read(inScope("cgroup.procs"))).isEqualTo(SELF);
  }

  private BubblewrapBackend backend() throws IOException {
    var backend =
        (BubblewrapBackend) new SandboxBackends(host, HiddenPaths.around(List.of())).bubblewrap();
    backend.limitBy(find("0::/SCOPE", "memory pids", "yes", "SELF").orElseThrow());
    return backend;
  }

  private Sandbox open(BubblewrapBackend backend) throws IOException {
    return backend.open(SandboxSpec.sealed(host.scratch().folder("w").path(), List.of(), LIMITS));
  }

  @ParameterizedTest
  @CsvSource({
    "memory.events, max 9;oom 1;oom_kill 1, MEMORY_LIMIT",
    "pids.events, max 3, PROCESS_LIMIT",
    "memory.events, max 9;oom 0;oom_kill 0, EXITED"
  })
  void aSandboxGetsACgroupWhoseEventsEndIt(String file, String events, ExitStatus.Reason reason)
      throws IOException {
    try (BubblewrapBackend backend = backend();
        Sandbox sandbox = open(backend)) {
      assertThat(run(sandbox, sh("true")).exit().succeeded()).isTrue();
      Path own =
          FileOps.filesBelow(project.dir.resolve(inScope(""))).values().stream()
              .filter(path -> path.endsWith("memory.max"))
              .findFirst()
              .orElseThrow()
              .getParent();
      assertThat(own.resolve("memory.max")).hasContent("268435456");
      assertThat(own.resolve("pids.max")).hasContent("64");
      String member = Files.readString(own.resolve("cgroup.procs"));
      assertThat(Path.of("/proc", member, "status")).content().containsPattern("NSpid:.*\t1\n");

      Files.writeString(own.resolve(file), events.replace(';', '\n'));

      assertThat(run(sandbox, sh("true")).exit().reason()).isEqualTo(reason);
      assertThat(backend.isolation(LIMITS, Isolation.Network.NONE).enforcedBy())
          .isEqualTo(Isolation.Enforcer.CGROUP);
    }
  }

  @Test
  void pollingHoldsALimitThatTheCgroupDoesNotAndIsRecordedOnceTheCgroupFails() throws IOException {
    try (BubblewrapBackend backend = backend()) {
      for (Isolation.Enforcer recorded : Isolation.Enforcer.values()) {
        try (Sandbox sandbox = open(backend)) {
          String forks = "for i in $(seq 80); do sleep 30 & done; wait";
          assertThat(run(sandbox, sh(forks)).exit().reason())
              .isEqualTo(ExitStatus.Reason.PROCESS_LIMIT);
        }
        assertThat(backend.isolation(LIMITS, Isolation.Network.NONE).enforcedBy())
            .isEqualTo(recorded);
        FileOps.delete(project.dir.resolve("sys"));
      }
    }
    assertThat(notices.said).anyMatch(line -> line.contains("limits are polled"));
  }
}
