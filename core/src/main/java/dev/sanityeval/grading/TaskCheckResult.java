package dev.sanityeval.grading;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.EnvironmentException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What checking one task found.
 *
 * @param defence what tells a forged test report from an honest one, in words
 * @param faults why it is not sound; each names a test or a file
 * @param notes what could be better
 */
public record TaskCheckResult(
    String id,
    boolean ok,
    long publicTests,
    long hiddenTests,
    int wrongSolutions,
    String defence,
    List<String> faults,
    List<String> notes) {
  private static final int MAX_LOG_LINES = 15;

  /** A failed step as a fault: its message and the end of its log. */
  public static String faultOf(EnvironmentException e) {
    List<String> log = e.log().lines().toList();
    Stream<String> tail = log.stream().skip(Math.max(0, log.size() - MAX_LOG_LINES));
    return Stream.concat(Stream.of(e.getMessage()), tail).collect(joining("\n"));
  }

  /** This result with more faults. */
  public TaskCheckResult with(List<String> more) {
    List<String> all = Stream.concat(more.stream(), faults.stream()).toList();
    return new TaskCheckResult(
        id, ok && more.isEmpty(), publicTests, hiddenTests, wrongSolutions, defence, all, notes);
  }
}
