package dev.sanityeval.support.process;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Carries out Ctrl-Z for this process and all that it has started. The terminal's signal reaches no
 * sandbox, which has a session of its own and would work on while its clock stands still.
 */
public final class JobControl {
  /** Processes may fork while they are being stopped, so the search is repeated. */
  private static final int MAX_ROUNDS = 10;

  private final Processes processes;

  public JobControl(Processes processes) {
    this.processes = processes;
  }

  /** Returns once this process has been continued, and has continued the others. */
  public synchronized void suspend() {
    ProcessHandle self = ProcessHandle.current();
    Set<ProcessHandle> stopped = new HashSet<>();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      List<ProcessHandle> more = self.descendants().filter(stopped::add).toList();
      if (more.isEmpty()) {
        break;
      }
      signal("STOP", more);
    }
    signal("STOP", List.of(self));
    signal("CONT", stopped.stream().filter(ProcessHandle::isAlive).toList());
  }

  /** Java sends no signal but TERM and KILL. */
  private void signal(String name, List<ProcessHandle> targets) {
    Stream<String> ids = targets.stream().map(target -> Long.toString(target.pid()));
    Stream<String> kill = Stream.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\"", name);
    try {
      var _ = processes.run(Stream.concat(kill, ids).toList(), Map.of(), _ -> {});
    } catch (IOException | CancelledException _) {
      // The command is ending, and kills them, stopped or not.
    }
  }
}
