package dev.sanityeval.environment.sandbox.container;

import dev.sanityeval.environment.sandbox.shared.CommandStreams;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;

/**
 * Named pipes inside a container, each reached by an exec of {@code cat}. A pipe of the host would
 * not work with an engine in a virtual machine.
 */
final class ContainerFifos implements CommandStreams.Fifos {
  private final Container container;
  private final Queue<Process> execs = new ConcurrentLinkedQueue<>();

  ContainerFifos(Container container) {
    this.container = container;
  }

  @Override
  public String path(String name) {
    return ContainerInit.FOLDER + "/" + name;
  }

  @Override
  public InputStream read(String name) throws IOException {
    return open(name, "mkfifo -m 622 $p && command exec 5<>$p", "exec cat $p").getInputStream();
  }

  @Override
  public Future<?> feed(String name, InputStream source) throws IOException {
    // Podman's client fails if some of its input stays unread.
    OutputStream pipe =
        open(name, "mkfifo -m 644 $p", "cat >$p; exec cat >/dev/null").getOutputStream();
    return Pipes.copyInBackground(source, pipe, pipe);
  }

  private Process open(String name, String make, String copy) throws IOException {
    container.init().send(make.replace("$p", path(name)));
    // Requests run in order, so the pipe exists once this is answered.
    container.init().state().join();
    Process exec = container.exec(ContainerUser.INIT, copy.replace("$p", path(name)));
    execs.add(exec);
    return exec;
  }

  /** Whether an exec has failed, so that a command may have missed input or lost output. */
  boolean failed() {
    return execs.stream().anyMatch(exec -> !exec.isAlive() && exec.exitValue() != 0);
  }

  @Override
  public void close() {
    execs.forEach(Processes::kill);
  }
}
