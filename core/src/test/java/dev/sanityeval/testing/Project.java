package dev.sanityeval.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.cli.Cli;
import dev.sanityeval.cli.Main;
import dev.sanityeval.cli.Terminal;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A new user's folder and HOME, in which sanity runs with nothing of the real environment. */
public final class Project {
  /** Toolchains stay between test runs; baselines do not, since the grader may have changed. */
  public static final Path CACHE = freshBaselines();

  /** Where nothing listens: no test may try a real provider or download address. */
  public static final String NOWHERE = "http://127.0.0.1:1";

  public final Path root;
  public final Path dir;
  public final Path home;
  public final Map<String, String> env = new HashMap<>();
  private int processes;

  public Project(Path temp) throws IOException {
    root = temp.toRealPath();
    dir = Files.createDirectories(root.resolve("project"));
    home = Files.createDirectories(root.resolve("home"));
    env.putAll(new ProcessEnvironment(System.getenv(), dir).networkSettings());
    env.put(
        "PATH", "/usr/local/bin:/usr/bin:/bin:" + System.getProperty("sanity.test.path", "/bin"));
    env.put("HOME", home.toString());
    env.put("LC_ALL", "C.UTF-8");
    env.put("TMPDIR", Files.createDirectories(root.resolve("tmp")).toString());
    env.put("SANITY_CACHE_DIR", CACHE.toString());
    env.put("SANITY_MICROMAMBA_URL", NOWHERE);
    // Never the machine's own container engine.
    Stream.of("DOCKER_HOST", "CONTAINER_HOST")
        .forEach(name -> env.put(name, "unix://" + root + "/no-engine"));
    Stream.of(Protocol.values()).forEach(protocol -> env.put(protocol.urlVariable(), NOWHERE));
  }

  /** Once for each build, though its tests run in several JVMs. */
  private static Path freshBaselines() {
    Path cache = Path.of("target/test-cache").toAbsolutePath();
    Path mark = cache.resolveSibling("test-build");
    String build = System.getProperty("sanity.test.build", Instant.now().toString());
    try (FileChannel lock =
        FileChannel.open(
            Files.createDirectories(cache).resolveSibling("test-build.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      if (!Files.exists(mark) || !Files.readString(mark).equals(build)) {
        FileOps.delete(cache.resolve("baselines"));
        Files.writeString(mark, build);
      }
      return cache;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command in this JVM. Words are split at spaces. */
  public Outcome sanity(String line) {
    return answering("", line);
  }

  public Outcome answering(String stdin, String line) {
    return answering(stdin, line, _ -> {});
  }

  /**
   * @param beforeStart gets the command, to interrupt it later
   */
  public Outcome answering(String stdin, String line, Consumer<Cli> beforeStart) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(stdin.getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            () -> false,
            () -> 0);
    Cli cli = new Cli(new ProcessEnvironment(env, dir), terminal, Clock.systemUTC());
    beforeStart.accept(cli);
    int code = cli.run(words(line).toArray(String[]::new));
    return new Outcome(code, out.toString(), err.toString());
  }

  /** Evaluates an agent on the tasks in ./tasks, into ./out. */
  public Outcome eval(String agent, String flags) {
    return sanity("eval --tasks-dir tasks --output out --agent " + agent + " " + flags);
  }

  /** The only trial of an agent that is this shell script. */
  public JsonNode trialOf(String script, String flags) throws IOException {
    agent("script", script, "");
    eval("script", flags).exits(0);
    assertThat(summary().path("tasks")).hasSize(1);
    return summary().path("tasks").path(0);
  }

  public JsonNode summary() throws IOException {
    return json("out/summary.json");
  }

  public List<JsonNode> trace(String slug) throws IOException {
    return read("out/shell-" + slug + "/trace.jsonl")
        .lines()
        .map(line -> Json.parseObject(line).orElseThrow())
        .toList();
  }

  /** The command that runs sanity in a JVM of its own. */
  public static List<String> java(String... jvmFlags) {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(
        List.of(
            "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of(jvmFlags));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    return command;
  }

  public Running start(String line) throws IOException {
    return start(java(), line);
  }

  public Running start(List<String> program, String line) throws IOException {
    Path out = root.resolve("out-" + ++processes);
    Path err = root.resolve("err-" + processes);
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(program.stream(), words(line).stream()).toList())
            .directory(dir.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().putAll(env);
    return new Running(builder.start(), out, err);
  }

  public Outcome shell(String script) throws IOException, InterruptedException {
    return start(List.of("sh", "-ec", script), "").await();
  }

  private static List<String> words(String line) {
    return Pattern.compile(" +").splitAsStream(line).filter(word -> !word.isEmpty()).toList();
  }

  public Path write(String path, String text) throws IOException {
    FileData.of(text).writeTo(dir.resolve(path));
    return dir.resolve(path);
  }

  public Path program(String path, String text) throws IOException {
    new FileData(text.getBytes(UTF_8), true).writeTo(dir.resolve(path));
    return dir.resolve(path);
  }

  public void append(String path, String text) throws IOException {
    Files.writeString(
        dir.resolve(path), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  public void replace(String path, String old, String replacement) throws IOException {
    assertThat(read(path)).contains(old);
    write(path, read(path).replace(old, replacement));
  }

  public String read(String path) throws IOException {
    return new String(Files.readAllBytes(dir.resolve(path)), UTF_8);
  }

  public boolean has(String path) {
    return Files.exists(dir.resolve(path), NOFOLLOW_LINKS);
  }

  public JsonNode json(String path) throws IOException {
    return Json.parseObject(read(path)).orElseThrow();
  }

  /** Defines an agent that is a shell script, with more lines for its table. */
  public void agent(String name, String script, String moreKeys) throws IOException {
    program("agents/" + name, "#!/bin/sh\n" + script + "\n");
    append(
        "sanity.toml",
        "\n[agents.%s]\ncommand = \"agents/%s\"\n%s\n".formatted(name, name, moreKeys));
  }

  /** The files below a folder that hold a text. */
  public List<String> filesWith(String folder, String text) throws IOException {
    List<String> found = new ArrayList<>();
    for (String path : FileOps.filesBelow(dir.resolve(folder)).keySet()) {
      if (path.contains(text) || read(folder + "/" + path).contains(text)) {
        found.add(path);
      }
    }
    return found;
  }
}
