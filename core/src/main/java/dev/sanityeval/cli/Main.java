package dev.sanityeval.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.process.HeapWatcher;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;
import org.jline.utils.Signals;

/** Connects the command line to the real process: its streams, variables, signals and exit code. */
public final class Main {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

  private Main() {}

  public static void main(String[] args) {
    ProcessEnvironment environment =
        new ProcessEnvironment(System.getenv(), Path.of("").toAbsolutePath());
    boolean capable = environment.get("TERM").filter(term -> !term.equals("dumb")).isPresent();
    Terminal terminal =
        new Terminal(
            System.in,
            writer(FileDescriptor.out),
            writer(FileDescriptor.err),
            () ->
                capable && environment.get("NO_COLOR").isEmpty() && width(SystemStream.Output) > 0,
            () -> capable ? width(SystemStream.Error) : 0);
    terminal.setInteractive(() -> width(SystemStream.Input) > 0 && width(SystemStream.Error) > 0);
    Cli cli = new Cli(environment, terminal, Clock.system(ZoneId.systemDefault()));
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(cli, exitCode), "stop"));
    // In the background, since it loads classes that a short command would wait for.
    Thread.ofPlatform().daemon().start(() -> Signals.register("TSTP", cli::suspend));
    HeapWatcher.start();
    int code = ExitCode.ENVIRONMENT;
    try {
      code = cli.run(args);
    } finally {
      exitCode.complete(code);
    }
    System.exit(code);
  }

  /**
   * After a signal, lets the command end its children and write its results before the JVM exits.
   */
  private static void stop(Cli cli, CompletableFuture<Integer> exitCode) {
    if (!exitCode.isDone()) {
      cli.interrupt();
      int code =
          exitCode
              .completeOnTimeout(ExitCode.INTERRUPTED, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .join();
      Runtime.getRuntime().halt(code);
    }
  }

  /** The columns of the terminal on a stream; 0 where the stream is something else. */
  private static int width(SystemStream stream) {
    try {
      TerminalProvider provider = TerminalProvider.load("ffm");
      if (!provider.isSystemStream(stream)) {
        return 0;
      }
      int width = provider.systemStreamWidth(stream);
      return width > 0 ? width : 80;
    } catch (IOException | LinkageError _) {
      return 0;
    }
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
  }
}
