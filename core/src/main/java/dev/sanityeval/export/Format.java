package dev.sanityeval.export;

import dev.sanityeval.problem.Wording;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a run can be exported as. */
public enum Format {
  JUNIT,
  CSV,
  ATIF,
  SANITYHARNESS;

  public static List<String> names() {
    return Stream.of(values()).map(Wording::nameOf).toList();
  }

  public static Optional<Format> named(String name) {
    return Stream.of(values()).filter(format -> format.name().equalsIgnoreCase(name)).findFirst();
  }
}
