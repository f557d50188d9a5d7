package dev.sanityeval.environment.sandbox;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One command for a sandbox.
 *
 * @param variables added to the few that every sandbox sets, such as HOME
 * @param path folders that go before the system's on PATH
 * @param input all that the command can read from stdin
 */
public record Invocation(
    List<String> command,
    Map<String, String> variables,
    List<String> path,
    String input,
    Duration timeout,
    long maxOutputBytes,
    CommandMonitor monitor) {

  public static Invocation of(List<String> command, Duration timeout) {
    return new Invocation(
        command, Map.of(), List.of(), "", timeout, Long.MAX_VALUE, CommandMonitor.NONE);
  }

  /** With more variables, which win over those that it has. */
  public Invocation withVariables(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(variables);
    all.putAll(more);
    return new Invocation(command, all, path, input, timeout, maxOutputBytes, monitor);
  }

  /** With more folders on PATH, after those that it has. */
  public Invocation withPath(List<String> more) {
    List<String> all = Stream.concat(path.stream(), more.stream()).toList();
    return new Invocation(command, variables, all, input, timeout, maxOutputBytes, monitor);
  }

  /** Its variables on top of a sandbox's own, each as NAME=VALUE. */
  public List<String> assignments(Map<String, String> base) {
    Map<String, String> all = new TreeMap<>(base);
    all.put(
        "PATH", Stream.concat(path.stream(), Stream.of(base.get("PATH"))).collect(joining(":")));
    all.putAll(variables);
    return all.entrySet().stream().map(v -> v.getKey() + "=" + v.getValue()).toList();
  }

  public Invocation withInput(String text) {
    return new Invocation(command, variables, path, text, timeout, maxOutputBytes, monitor);
  }

  public Invocation withOutputLimit(long bytes) {
    return new Invocation(command, variables, path, input, timeout, bytes, monitor);
  }

  public Invocation withMonitor(CommandMonitor other) {
    return new Invocation(command, variables, path, input, timeout, maxOutputBytes, other);
  }
}
