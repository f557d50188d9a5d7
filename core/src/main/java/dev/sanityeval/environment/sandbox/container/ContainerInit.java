package dev.sanityeval.environment.sandbox.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.Ticker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A container's {@code run} client, and through it the container's process 1: see init.sh. */
final class ContainerInit {
  /** A tmpfs in which the init process makes its folder. It is below /dev, so no image has it. */
  static final String MEMORY = "/dev/sanity";

  static final String FOLDER = MEMORY + "/init";
  static final String OUTPUT = FOLDER + "/output";

  private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
  static final Duration REPLY_TIMEOUT = Duration.ofSeconds(30);
  private static final Pattern STATE = Pattern.compile("state( \\d{1,18}){3} [01] \\d{1,18}");
  private static final int MAX_LOG_LENGTH = 4 << 10;

  /**
   * The container's counters.
   *
   * @param peakBytes 0 where the kernel does not tell
   * @param alone whether no process of any command is left
   * @param startTime when the process that was asked about began; 0 if there is none
   */
  record State(
      long memoryKills, long forksRefused, long peakBytes, boolean alone, long startTime) {}

  private final Process client;

  /** Ignores write errors: they mean that the init process is gone, which its replies report. */
  private final PrintWriter requests;

  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
  private final Deque<CompletableFuture<Optional<State>>> pending = new ArrayDeque<>();
  private final StringBuilder printed = new StringBuilder();
  private boolean gone;

  /**
   * @param relayLines takes each line that the gateway relay prints, and says whether it was one
   */
  ContainerInit(Process client, Predicate<String> relayLines) {
    this.client = client;
    requests = new PrintWriter(client.outputWriter(UTF_8), true);

    Thread.ofPlatform().name("container-replies").daemon().start(() -> listen(relayLines));
  }

  private void listen(Predicate<String> relayLines) {
    try (InputStream replies = client.getErrorStream()) {
      // A mutable container's root can write here too, so lines are cut. No reply is that long.
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next; (next = replies.read()) >= 0; ) {
        if (next == '\n') {
          if (!relayLines.test(line.toString(UTF_8))) {
            onLine(line.toString(UTF_8));
          }
          line.reset();
        } else if (line.size() < MAX_LOG_LENGTH) {
          line.write(next);
        }
      }
    } catch (IOException _) {
      // The same as the end of the stream.
    } finally {
      onExit();
    }
  }

  private synchronized void onLine(String line) {
    if (line.equals("ready")) {
      ready.complete(true);
    } else if (STATE.matcher(line).matches() && !pending.isEmpty()) {
      long[] values = Stream.of(line.split(" ", -1)).skip(1).mapToLong(Long::parseLong).toArray();
      State state = new State(values[0], values[1], values[2], values[3] == 1, values[4]);
      pending.remove().complete(Optional.of(state));
    } else if (printed.length() < MAX_LOG_LENGTH) {
      printed.append(line).append('\n');
    }
  }

  private synchronized void onExit() {
    gone = true;
    ready.complete(false);
    pending.forEach(answer -> answer.complete(Optional.empty()));
  }

  boolean awaitReady() {
    return Ticker.SYSTEM.completeOnTimeout(ready, false, START_TIMEOUT).join();
  }

  /** Completes with nothing if the init process is gone or stays silent. */
  CompletableFuture<Optional<State>> state() {
    return state(0);
  }

  synchronized CompletableFuture<Optional<State>> state(long pid) {
    if (gone) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    CompletableFuture<Optional<State>> answer = new CompletableFuture<>();
    pending.add(answer);
    send("state " + pid);
    return Ticker.SYSTEM.completeOnTimeout(answer, Optional.empty(), REPLY_TIMEOUT);
  }

  /** The pipe that all commands write to. */
  InputStream output() {
    return client.getInputStream();
  }

  /** Has the init process run one line of ours. */
  void send(String line) {
    requests.println(line);
  }

  /** What the engine or the init process printed that was no reply. */
  synchronized String log() {
    return printed.toString();
  }

  /**
   * Tells the container to end, and waits for that.
   *
   * @return the client's exit code, which is 0 once the container has gone as told; -1 if it stays
   */
  int shutDown() {
    requests.close();
    try {
      return Ticker.SYSTEM.await(REPLY_TIMEOUT, client::waitFor) ? client.exitValue() : -1;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return -1;
    } finally {
      Processes.kill(client);
    }
  }
}
