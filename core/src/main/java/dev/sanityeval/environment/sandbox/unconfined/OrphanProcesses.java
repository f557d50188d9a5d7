package dev.sanityeval.environment.sandbox.unconfined;

import dev.sanityeval.environment.sandbox.HostServices;
import dev.sanityeval.environment.sandbox.shared.SupervisorShell;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The processes of an unconfined sandbox: the supervisor's descendants, and on Linux its orphans.
 *
 * <p>Those are known by a random limit on file locks. The kernel ignores that limit, and a process
 * keeps it through a new session, a cleared environment and closed descriptors.
 */
record OrphanProcesses(Process supervisor, Pattern mark) implements SupervisorShell.Scope {
  private static final int MAX_ROUNDS = 100;

  static OrphanProcesses startSupervisor(HostServices host) throws IOException {
    long limit = new SecureRandom().nextLong(1L << 40, 1L << 60);
    // bash calls the limit -x, and dash -w.
    String script = "{ ulimit -x $0 || ulimit -w $0; } 2>/dev/null; exec /bin/sh -s";
    // In a session of its own, where an agent's `kill 0` does not reach the harness.
    List<String> command = new ArrayList<>();
    host.environment().findProgram("setsid").ifPresent(setsid -> command.add(setsid.toString()));
    command.addAll(List.of("/bin/sh", "-c", script, Long.toString(limit)));
    Pattern mark = Pattern.compile("\nMax file locks +\\d+ +" + limit + " ");
    return new OrphanProcesses(host.processes().start(command, Map.of()), mark);
  }

  @Override
  public void killCommands() {
    supervisor.descendants().forEach(Processes::kill);
    for (int round = 0; round < MAX_ROUNDS; round++) {
      List<ProcessHandle> left = ProcessHandle.allProcesses().filter(this::isOurs).toList();
      if (left.isEmpty()) {
        return;
      }
      left.forEach(Processes::kill);
    }
  }

  /** The folder of each in /proc; none on other systems than Linux. */
  List<Path> folders() {
    return ProcessHandle.allProcesses()
        .filter(this::isOurs)
        .map(process -> Path.of("/proc/" + process.pid()))
        .toList();
  }

  private boolean isOurs(ProcessHandle process) {
    try {
      Path folder = Path.of("/proc/" + process.pid());
      return process.pid() != supervisor.pid()
          && mark.matcher(Files.readString(folder.resolve("limits"))).find()
          // A zombie, which has no root, is dead already.
          && Files.exists(folder.resolve("root"));
    } catch (IOException _) {
      return false;
    }
  }

  /** Survives a command's {@code kill 0}, as process 1 of a sandbox would. */
  @Override
  public String prelude() {
    return "trap : HUP INT TERM";
  }

  @Override
  public String sweep() {
    return ":";
  }
}
