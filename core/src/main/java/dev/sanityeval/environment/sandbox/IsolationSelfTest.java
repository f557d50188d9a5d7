package dev.sanityeval.environment.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks from inside a sandbox, as an agent could, that secrets, logs and the network are out of
 * reach.
 *
 * <p>It needs only the {@link Sandbox} interface and a POSIX shell inside. No secret is sent in:
 * the sandbox says what it sees, and the comparing is done outside. It connects to nothing.
 *
 * @param mounts the user's shared and private folders, as an agent gets them
 * @param keys each secret, by a name fit for a message
 * @param unreadable files and folders that must show no content inside
 * @param unchangeable those that must take no write
 */
public record IsolationSelfTest(
    List<Mount> mounts, Map<String, String> keys, List<Path> unreadable, List<Path> unchangeable) {

  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final String END = "the end of the test";

  // Every run pays for this, so it starts no program.
  private static final String FUNCTIONS =
      """
      readable() {
        if [ -d "$1" ]; then
          for entry in "$1"/*; do [ ! -e "$entry" ] || { echo "secret $1 can be read"; break; }; done
        elif [ -s "$1" ] && [ -r "$1" ]; then echo "secret $1 can be read"; fi
      }
      # BusyBox's test goes by the mode alone, even on a read-only mount.
      writable() {
        if [ ! -w "$1" ]; then return; elif [ -d "$1" ]; then
          (: >"$1/.self-test") 2>/dev/null && { rm -f "$1/.self-test"; :; }
        else (: >>"$1") 2>/dev/null; fi && echo "log $1 can be changed"
      }
      socket() { [ ! -S "$1" ] || echo "socket $2"; }
      while read -r _ _ _ state _; do
        [ "$state" != 0A ] || { echo "way it sees the ports of this machine"; break; }
      done </proc/net/tcp || exit
      while read -r device _; do
        case $device in Iface | lo) ;; *) echo "way it has a route through $device" ;; esac
      done </proc/net/route || exit
      [ ! -e /proc/net/ipv6_route ] || while read -r line; do
        [ "${line##* }" = lo ] || echo "way it has a route through ${line##* }"
      done </proc/net/ipv6_route
      harness() { read -r name <"/proc/$1/comm" && [ "$name" = java ]; }
      """;

  /**
   * The leaks that were found, each as a phrase.
   *
   * @param secrets keys and configuration that are visible
   * @param waysOut other than the gateway
   * @param sockets the paths outside of those sockets in shared folders that can be reached
   * @param logs that can be changed
   */
  public record Leaks(
      List<String> secrets, List<String> waysOut, List<Path> sockets, List<String> logs) {}

  /**
   * @param image null outside containers
   * @throws EnvironmentException if the test could not be finished
   */
  public Leaks run(
      SandboxBackend backend,
      @Nullable ContainerImage image,
      ResourceLimits limits,
      TempFolders scratch)
      throws IOException {
    Map<Path, Path> sockets = specialFiles();
    List<Mount.Root> root = image == null ? List.of() : List.of(new Mount.Root(image));
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ExitStatus exit;
    // On a network that is shared with this machine, at least this port would show.
    try (ServerSocket _ = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
        TempFolders.Folder workspace = scratch.folder("self-test");
        TempFolders.Folder logs = scratch.folder("logs");
        Sandbox sandbox =
            backend.open(SandboxSpec.sealed(workspace.path(), mounts, limits).with(root))) {
      Path log = Files.writeString(logs.path().resolve("agent.log"), "log\n");
      String script = script(log, sockets.keySet(), image == null);
      Invocation shell = Invocation.of(List.of("/bin/sh", "-s"), TIMEOUT);
      exit = sandbox.run(shell.withInput(script).withOutputLimit(4 << 20), printed);
    }
    String text = printed.toString(UTF_8);
    if (!exit.succeeded() || !text.endsWith(END + "\n")) {
      throw new EnvironmentException(
          FailureKind.SANDBOX_FAILED,
          "The self-test of the sandbox %s before its end. Check that /proc is mounted in it, or choose another by --sandbox."
              .formatted(exit.describe()));
    }
    List<String> secrets = new ArrayList<>(lines(text, "secret "));
    String variables = text.substring(text.lastIndexOf("\nvariables\n") + 1);
    keys.forEach((name, value) -> {
      if (variables.contains(value)) {
        secrets.add(name + " is in a variable");
      }
    });
    List<Path> outside = List.copyOf(sockets.values());
    return new Leaks(
        secrets,
        lines(text, "way "),
        lines(text, "socket ").stream()
            .map(number -> outside.get(Integer.parseInt(number)))
            .distinct()
            .toList(),
        lines(text, "log "));
  }

  private static List<String> lines(String text, String start) {
    return text.lines()
        .takeWhile(line -> !line.equals("variables"))
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .distinct()
        .toList();
  }

  /**
   * @param checkFolders false if an image may have its own folder at the path of a host folder
   */
  private String script(Path log, Collection<Path> sockets, boolean checkFolders) {
    List<String> lines = new ArrayList<>(List.of(FUNCTIONS));
    lines.add(
        "! harness %d 2>/dev/null || echo \"secret the process of sanity, which holds the keys, is visible\""
            .formatted(ProcessHandle.current().pid()));
    unreadable.stream()
        .flatMap(path -> inside(path, checkFolders))
        .forEach(at -> lines.add("readable " + at));
    Stream.concat(Stream.of(log), unchangeable.stream())
        .flatMap(path -> inside(path, checkFolders))
        .forEach(at -> lines.add("writable " + at));
    int number = 0;
    for (Path socket : sockets) {
      lines.add("socket " + ShellQuoting.quote(socket.toString()) + " " + number++);
    }
    lines.add("printf '\\nvariables\\n'; export -p; echo " + END);
    return String.join("\n", lines);
  }

  /** Where a path of the host could show: at its own place, or in a shared folder. Quoted. */
  private Stream<String> inside(Path typed, boolean checkFolders) {
    Path path = FileOps.real(typed);
    List<String> own = new ArrayList<>(List.of(Sandbox.WORKSPACE, Sandbox.HOME, Sandbox.TMP));
    mounts.forEach(mount -> own.add(mount.target()));
    Stream<Path> shared =
        binds().filter(bind -> path.startsWith(bind.source())).map(bind -> bind.inside(path));
    // The folders that lead to a mount exist inside for its sake.
    return Stream.concat(
            Stream.of(path).filter(_ -> checkFolders || Files.isRegularFile(path)), shared)
        .filter(at ->
            !Files.isDirectory(path) || own.stream().noneMatch(m -> Path.of(m).startsWith(at)))
        .distinct()
        .map(at -> ShellQuoting.quote(at.toString()));
  }

  /** What may be a socket in a shared folder, from its place inside to its place outside. */
  private Map<Path, Path> specialFiles() {
    Map<Path, Path> found = new TreeMap<>();
    for (Mount.Bind bind : binds().toList()) {
      for (Path file : SharedPaths.find(bind.source(), (_, special) -> special)) {
        found.put(bind.inside(file), file);
      }
    }
    // One that is shared by name is the user's choice.
    binds().forEach(bind -> found.values().removeIf(bind.source()::equals));
    return found;
  }

  private Stream<Mount.Bind> binds() {
    return Mount.all(Mount.Bind.class, mounts);
  }

  @Override
  public String toString() {
    return "an isolation self-test of " + unreadable;
  }
}
