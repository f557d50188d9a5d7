package dev.sanityeval.environment.sandbox.bubblewrap;

import dev.sanityeval.environment.sandbox.shared.SupervisorShell;
import dev.sanityeval.support.process.Processes;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A shell that outlives sanity, and kills the sandboxes that were still starting when it ended.
 *
 * <p>bubblewrap forks, and its child waits for a go-ahead from the parent. If the parent dies
 * first, the child waits for ever: {@code --die-with-parent} does not cover it yet. The parent also
 * dies if it cannot report its status, because sanity has been killed.
 *
 * @param id is in the command line of each bubblewrap that this reaper may kill
 */
public record BubblewrapReaper(Process shell, String id) implements Closeable {
  private static final Duration END_TIMEOUT = Duration.ofSeconds(10);

  // End of input without a line means that sanity was killed, and a bubblewrap may be about to
  // fork. The bracket keeps grep from finding itself.
  private static final String SCRIPT =
      """
      trap '' HUP INT QUIT TERM
      sweep() {
        for file in $(grep -ls "[s]anity-$0" /proc/[0-9]*/cmdline); do
          pid=${file#/proc/}
          kill -9 "${pid%/*}"
        done
      }
      exec 2>/dev/null
      read -r _ || { sweep; sleep 1; }
      sweep
      """;

  public static BubblewrapReaper start() throws IOException {
    String id = UUID.randomUUID().toString();
    List<String> command = List.of("/bin/sh", "-c", SCRIPT, id);
    Map<String, String> environment = Map.of("PATH", SupervisorShell.SYSTEM_PATH);
    return new BubblewrapReaper(Processes.startAlone(command, environment, Path.of("/")), id);
  }

  /** Options that do nothing but put the id into bubblewrap's command line. */
  public List<String> arguments() {
    return List.of("--unsetenv", "sanity-" + id);
  }

  /** Call it once its sandboxes are closed. */
  @Override
  public void close() {
    try {
      try (OutputStream input = shell.getOutputStream()) {
        input.write('\n');
      }
      shell.waitFor(END_TIMEOUT);
    } catch (IOException _) {
      // It was killed from outside.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
