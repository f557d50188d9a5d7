package dev.sanityeval.domain.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Reads a trace.jsonl. */
public final class TraceFile {
  private TraceFile() {}

  /**
   * The calls in the order they were made; the file has them in the order they were answered.
   *
   * @throws InputException if a line is damaged
   */
  public static List<TraceLine> read(Path file) throws IOException {
    try (Stream<String> lines = Files.lines(file)) {
      return lines
          .map(line -> Json.read(file.toString(), line.getBytes(UTF_8), TraceLine.class))
          .sorted(Comparator.comparingInt(TraceLine::step))
          .toList();
    }
  }
}
