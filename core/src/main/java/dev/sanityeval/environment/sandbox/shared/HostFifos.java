package dev.sanityeval.environment.sandbox.shared;

import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.linux.NamedPipes;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;

/**
 * Named pipes in a folder of the host. A confined sandbox must get the folder read-only, or a
 * command could replace a pipe with a link.
 */
public final class HostFifos implements CommandStreams.Fifos {
  private final Path folder;
  private final String inside;
  private final Processes processes;
  private final Queue<RandomAccessFile> heldOpen = new ConcurrentLinkedQueue<>();
  private final Queue<Path> beingFed = new ConcurrentLinkedQueue<>();

  public HostFifos(Path folder, String inside, Processes processes) {
    this.folder = folder;
    this.inside = inside;
    this.processes = processes;
  }

  @Override
  public String path(String name) {
    return inside + "/" + name;
  }

  @Override
  public InputStream read(String name) throws IOException {
    Path fifo = make(name);
    // Opening both ends never blocks, and keeps the reader from seeing EOF between commands.
    heldOpen.add(new RandomAccessFile(fifo.toFile(), "rw"));
    return new FileInputStream(fifo.toFile());
  }

  @Override
  public Future<?> feed(String name, InputStream source) throws IOException {
    Path fifo = make(name);
    beingFed.add(fifo);
    return Pipes.inBackground(
        "sandbox-input",
        () -> {
          // Blocks until the command opens the other end.
          OutputStream pipe = Files.newOutputStream(fifo, StandardOpenOption.WRITE);
          Pipes.copyAndClose(source, pipe, pipe);
          return beingFed.remove(fifo);
        });
  }

  private Path make(String name) throws IOException {
    Path fifo = folder.resolve(name);
    if (NamedPipes.tryToMake(fifo)) {
      return fifo;
    }
    StringBuilder output = new StringBuilder();
    if (processes.run(List.of("mkfifo", "-m", "600", fifo.toString()), Map.of(), output::append)
        != 0) {
      throw new EnvironmentException(
          FailureKind.SANDBOX_FAILED,
          output + "\nSet TMPDIR to a folder that can hold named pipes.");
    }
    return fifo;
  }

  @Override
  public synchronized void close() throws IOException {
    for (Path fifo; (fifo = beingFed.poll()) != null; ) {
      // Wakes a thread that waits for a command which never started.
      heldOpen.add(new RandomAccessFile(fifo.toFile(), "rw"));
      Files.delete(fifo);
    }
    for (RandomAccessFile file; (file = heldOpen.poll()) != null; ) {
      file.close();
    }
  }
}
