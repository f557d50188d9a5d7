package dev.sanityeval.results.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trace.TraceLine;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.BoundedFiles;
import dev.sanityeval.support.io.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Reads a trial's trace.jsonl, which must be the one that the journal names. */
final class TraceReader {
  /** A trace ends with the line that takes it past 32 MiB. */
  private static final int MAX_MEBIBYTES = 33;

  private TraceReader() {}

  /**
   * The calls in the order they were made; the file has them in the order they were answered.
   *
   * @throws InputException if the file is missing, cut off, changed, or of a later format
   */
  static List<TraceLine> read(Path run, String trialFolder, JournalEntry entry) {
    String expected = entry.files().get(TraceWriter.FILE);
    if (expected == null) {
      return List.of();
    }
    String file = trialFolder + "/" + TraceWriter.FILE;
    byte[] bytes = BoundedFiles.read(run, file, MAX_MEBIBYTES);
    if (!Blake3.of(bytes).equals(expected)) {
      throw new InputException(
          run.resolve(file)
              + ": is cut off or was changed, for its hash is not the one in the journal."
              + " Restore it from a copy.");
    }
    List<TraceLine> calls = new ArrayList<>();
    new String(bytes, UTF_8)
        .lines()
        .forEachOrdered(
            line -> calls.add(call(run.resolve(file) + ":" + (calls.size() + 1), line)));
    calls.sort(Comparator.comparingInt(TraceLine::step));
    return calls;
  }

  private static TraceLine call(String where, String line) {
    TraceLine call = Json.read(where, line.getBytes(UTF_8), TraceLine.class);
    if (!call.input().isObject()) {
      throw Json.damaged(where, "input is not an object");
    }
    try {
      var _ = Instant.parse(call.ts());
    } catch (DateTimeParseException _) {
      throw Json.damaged(where, "ts is not a time");
    }
    return call;
  }
}
