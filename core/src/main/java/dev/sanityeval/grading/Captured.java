package dev.sanityeval.grading;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.io.CappedLog;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** A step's result, with the start and the end of what it printed. */
public record Captured<T>(T value, String output) {
  /** Something that writes to a log. */
  public interface Step<T> {
    T run(OutputStream log) throws IOException;
  }

  public static <T> Captured<T> of(Step<T> step) throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    T value;
    try (OutputStream log = CappedLog.excerpt(printed)) {
      value = step.run(log);
    }
    return new Captured<>(value, printed.toString(UTF_8));
  }
}
