package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.support.config.SandboxKind;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.process.Pipes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** A real dockerd or Podman on a private socket, started once for each JVM. It takes root. */
public final class TestEngine {
  /** A real registry that only the engine can reach. */
  public static final String REGISTRY = "127.0.0.1:5000";

  private static final Map<SandboxKind, TestEngine> STARTED = new EnumMap<>(SandboxKind.class);

  public final String name;
  public final Path socket;
  private final Path dir;
  private final Process shell;

  public static synchronized TestEngine of(SandboxKind kind) throws Exception {
    if (!STARTED.containsKey(kind)) {
      TestEngine engine = new TestEngine(kind);
      engine.start();
      STARTED.put(kind, engine);
    }
    return STARTED.get(kind);
  }

  private TestEngine(SandboxKind kind) throws IOException {
    name = Wording.nameOf(kind);
    dir = Files.createTempDirectory(Path.of("/tmp"), "engine-");
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    socket = dir.resolve("socket");
    String sudo = System.getProperty("user.name").equals("root") ? "" : "sudo -n ";
    shell =
        builder(
                "exec %sunshare --mount --net --pid --fork --mount-proc sh core/src/test/resources/engine.sh %s %s"
                    .formatted(sudo, name, dir))
            .redirectError(dir.resolve("shell.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
  }

  private ProcessBuilder builder(String script) {
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script);
    builder.environment().clear();
    builder.environment().putAll(variables());
    builder.environment().put("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin");
    builder.environment().put("HOME", dir.toString());
    if (script.contains("engine.sh")) {
      builder.environment().keySet().removeAll(variables().keySet());
    }
    return builder;
  }

  private Map<String, String> variables() {
    return Map.of(name.equals("docker") ? "DOCKER_HOST" : "CONTAINER_HOST", "unix://" + socket);
  }

  /** Points the project's client at this engine. */
  public void connect(Project project) {
    project.env.putAll(variables());
  }

  public void start() throws Exception {
    request("start");
    for (int tries = 0; attempt(name + " info").code() != 0; tries++) {
      assertThat(tries)
          .as(
              "%s did not start. It needs root, and the packages that .ci/run installs.%n%s",
              name, logs())
          .isLessThan(100);
      Thread.sleep(200);
    }
  }

  private String logs() throws IOException {
    Path log = dir.resolve("log");
    return Files.readString(dir.resolve("shell.log"))
        + (Files.exists(log) ? Files.readString(log) : "");
  }

  /** As {@code kill -9} does. */
  public void crash() throws IOException {
    request("crash");
  }

  /** The names of the engine's own processes and of all in its containers. */
  public List<String> processes() throws IOException {
    return List.of(request("processes").strip().split(" ", -1));
  }

  private synchronized String request(String function) throws IOException {
    shell.outputWriter().append(function).append('\n').flush();
    String answer = shell.inputReader().readLine();
    assertThat(answer).as(logs()).isNotNull();
    return answer;
  }

  /** Runs a shell script that must succeed, in which {@code $e} is the engine's client. */
  public String sh(String script) throws Exception {
    return attempt("e=" + name + "\n" + script).exits(0).out().strip();
  }

  private Outcome attempt(String script) throws Exception {
    Process process = builder(script).start();
    Future<String> err = Pipes.text(process.getErrorStream());
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Outcome(process.waitFor(), out, err.get());
  }

  public List<String> containers() throws Exception {
    return sh("$e ps --all --format '{{.Names}}'").lines().toList();
  }

  /** Makes an image that has busybox and nothing else: no C library, no bash and no relay. */
  public void importBusybox(String image, String script, String flags) throws Exception {
    sh(
        """
        root=$(mktemp -d %s/root.XXXXXX); chmod 755 $root; cd $root; mkdir bin
        cp /bin/busybox bin; for name in $(bin/busybox --list); do [ -e bin/$name ] || ln -s busybox bin/$name; done
        %s
        tar -c . | $e import %s - %s
        """
            .formatted(dir, script, flags, image));
  }

  private void stop() {
    try {
      shell.outputWriter().close();
      shell.waitFor(Duration.ofSeconds(25));
    } catch (IOException | InterruptedException _) {
      // It ends with this JVM in any case.
    }
  }
}
