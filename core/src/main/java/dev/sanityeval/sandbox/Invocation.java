package dev.sanityeval.sandbox;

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
    long mostOutputBytes,
    Minder minder) {

  public static Invocation of(List<String> command, Duration timeout) {
    return new Invocation(command, Map.of(), List.of(), "", timeout, Long.MAX_VALUE, Minder.NONE);
  }

  /** With more variables, which win over those that it has. */
  public Invocation withVariables(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(variables);
    all.putAll(more);
    return new Invocation(command, all, path, input, timeout, mostOutputBytes, minder);
  }

  /** With more folders on PATH, after those that it has. */
  public Invocation withPath(List<String> more) {
    List<String> all = Stream.concat(path.stream(), more.stream()).toList();
    return new Invocation(command, variables, all, input, timeout, mostOutputBytes, minder);
  }

  public Invocation withInput(String text) {
    return new Invocation(command, variables, path, text, timeout, mostOutputBytes, minder);
  }

  public Invocation withOutputLimit(long bytes) {
    return new Invocation(command, variables, path, input, timeout, bytes, minder);
  }

  public Invocation withMinder(Minder other) {
    return new Invocation(command, variables, path, input, timeout, mostOutputBytes, other);
  }
}
