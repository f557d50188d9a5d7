package dev.sanityeval.grading.reports;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.errors.Wording;
import java.util.stream.Stream;

/**
 * A test's name in a report.
 *
 * @param suite the package, binary or file, which runs as one process
 * @param group the classes or blocks around it
 */
public record TestId(String suite, String group, String name) {
  private static final int MAX_SHOWN_LENGTH = 300;

  /** The name by which {@code validation.ignored} lists it. */
  public String fullName() {
    return Stream.of(suite, group, name).filter(part -> !part.isEmpty()).collect(joining(" > "));
  }

  /** A part of a name as results show it. Tests are told apart by their whole names. */
  public static String shown(String part) {
    return Wording.shorten(part, MAX_SHOWN_LENGTH);
  }
}
