package dev.sanityeval.environment.engine;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Secrets;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Pipes;
import dev.sanityeval.support.process.Processes;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The {@code docker} or {@code podman} program, with those of the user's variables that it reads.
 */
public final class EngineClient {
  private static final Pattern SETTINGS =
      Pattern.compile(
          "PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|REGISTRY_AUTH_FILE"
              + "|XDG_(RUNTIME_DIR|CONFIG_HOME|DATA_HOME)|STORAGE_(DRIVER|OPTS)"
              + "|DOCKER_(HOST|CONTEXT|CONFIG|API_VERSION|CERT_PATH|TLS|TLS_VERIFY)"
              + "|CONTAINER_(HOST|CONNECTION|SSHKEY)|CONTAINERS_\\w+|PODMAN_CONNECTIONS_CONF");

  /** The variables into which a client copies the user's proxies, passwords and all. */
  public static final List<String> PROXIES =
      Stream.of("http", "https", "ftp", "all", "no")
          .flatMap(name -> Stream.of(name + "_proxy", name.toUpperCase(Locale.ROOT) + "_PROXY"))
          .toList();

  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(45);

  /** How a short command ended. */
  public record Result(int code, String out, String err) {
    public boolean succeeded() {
      return code == 0;
    }

    /** What it said went wrong, on one line. */
    public String errorText() {
      return EngineClient.errorText(err);
    }
  }

  private final Path program;
  private final Map<String, String> variables;
  private final Processes processes;

  // Never cancelled, since containers must be removed after a signal too.
  private final Processes cleaners;

  EngineClient(Path program, ProcessEnvironment environment, Processes processes, Notices notices) {
    cleaners = new Processes(notices);
    this.program = program;
    this.processes = processes;
    variables = environment.matching(SETTINGS.asMatchPredicate());
    variables.putAll(environment.networkSettings());
    variables.put("DOCKER_CLI_HINTS", "false");
  }

  /** What an engine printed, fit to stand in a message. */
  public static String errorText(String printed) {
    String text = printed.lines().filter(line -> !line.startsWith("WARN")).collect(joining(" "));
    return Wording.shorten(Wording.oneLine(Secrets.withoutLogins(text)).strip(), 600);
  }

  /** One of the user's proxy variables without its login; empty if it is not set. */
  String proxy(String name) {
    return Secrets.withoutLogins(variables.getOrDefault(name, ""));
  }

  public Process start(List<String> args) throws IOException {
    return processes.start(command(args), variables);
  }

  /** Runs a command that may take long, and hands over each line that it prints. */
  int stream(List<String> args, Consumer<String> lines) throws IOException {
    return processes.run(command(args), variables, lines);
  }

  public Result run(String... args) throws IOException {
    Result answer = finish(start(List.of(args)));
    processes.checkCancelled();
    return answer;
  }

  /** For cleaning up, which must go on after a signal. */
  public Result runCleanup(List<String> args) throws IOException {
    return finish(cleaners.start(command(args), variables));
  }

  private List<String> command(List<String> args) {
    return Stream.concat(Stream.of(program.toString()), args.stream()).toList();
  }

  private static Result finish(Process process) throws IOException {
    process.getOutputStream().close();
    Future<String> out = Pipes.text(process.getInputStream());
    Future<String> err = Pipes.text(process.getErrorStream());
    try {
      if (Ticker.SYSTEM.await(REPLY_TIMEOUT, process::waitFor)) {
        return new Result(process.exitValue(), Futures.await(out), Futures.await(err));
      }
      return new Result(-1, "", "It gave no answer in " + REPLY_TIMEOUT.toSeconds() + " s.");
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    } finally {
      Processes.kill(process);
    }
  }
}
