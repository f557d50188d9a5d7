package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Wording;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** How a test runner says which tests passed. */
public enum TestReportFormat {
  TAP,
  JUNIT_XML,
  GO,
  LIBTEST,
  EXIT_CODE;

  /** Reads a {@code report} key. */
  public static Optional<TestReportFormat> read(TomlSection table) {
    return table
        .choice("report", Stream.of(values()).map(TestReportFormat::label).toList())
        .map(label -> valueOf(label.replace('-', '_').toUpperCase(Locale.ROOT)));
  }

  public String label() {
    return Wording.nameOf(this).replace('_', '-');
  }
}
