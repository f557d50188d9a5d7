package dev.sanityeval.results.export;

import dev.sanityeval.support.errors.Wording;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a run can be exported as. */
public enum ExportFormat {
  JUNIT,
  CSV,
  ATIF,
  SANITYHARNESS;

  public static List<String> names() {
    return Stream.of(values()).map(Wording::nameOf).toList();
  }

  public static Optional<ExportFormat> named(String name) {
    return Stream.of(values()).filter(format -> format.name().equalsIgnoreCase(name)).findFirst();
  }
}
