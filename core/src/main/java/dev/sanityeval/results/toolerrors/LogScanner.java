package dev.sanityeval.results.toolerrors;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.results.toolerrors.LogRecordReader.SkipReason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Reads one log file, classifies its tool calls, and adds them to its session's totals. */
public final class LogScanner implements LogRecordReader.Sink, CallResultPairing.Listener {
  private final String name;
  private final BiFunction<LoggedCall, LoggedResult, CallClassification> classifier;
  private final Predicate<LoggedCall> wanted;
  private final TriageTotals totals;
  private final CallResultPairing pairing = new CallResultPairing(this);
  private final Map<SkipReason, Long> skipped = new EnumMap<>(SkipReason.class);
  private long line;

  /**
   * @param name what findings call the file
   */
  public LogScanner(
      String name,
      BiFunction<LoggedCall, LoggedResult, CallClassification> classifier,
      Predicate<LoggedCall> wanted,
      TriageTotals totals) {
    this.name = name;
    this.classifier = classifier;
    this.wanted = wanted;
    this.totals = totals;
  }

  /** The failed calls in a trial's trace. The built-in rules give the same result anywhere. */
  public static List<TriageFindings.Finding> findingsInTrace(String trace) throws IOException {
    if (trace.isEmpty()) {
      return List.of();
    }
    TriageTotals session = new TriageTotals();
    new LogScanner(TraceWriter.FILE, BuiltIn.CLASSIFIER::of, _ -> true, session)
        .read(new ByteArrayInputStream(trace.getBytes(UTF_8)));
    TriageTotals totals = new TriageTotals();
    totals.addSession(session, true);
    return totals.findings(null, LogExcerpts.BY_SHAPE).findings();
  }

  /** Loads the rules on first use. */
  private static final class BuiltIn {
    static final CallClassifier CLASSIFIER = new CallClassifier(TriageRules.builtIn());
  }

  public void read(InputStream in) throws IOException {
    new LogRecordReader(this).read(in);
    LogFormat logFormat = pairing.logFormat();
    if (logFormat == null) {
      totals.countOtherFile();
    } else {
      totals.countLog(logFormat, skipped);
    }
  }

  @Override
  public void accept(JsonNode record, long at) {
    line = at;
    LogFormat last = pairing.logFormat();
    if (last != null && last.reader().test(record, pairing)) {
      return;
    }
    for (LogFormat logFormat : LogFormat.ALL) {
      if (!logFormat.equals(last) && logFormat.reader().test(record, pairing)) {
        pairing.recognised(logFormat);
        return;
      }
    }
    skip(SkipReason.UNKNOWN_RECORD);
  }

  @Override
  public void skip(SkipReason reason) {
    skipped.merge(reason, 1L, Long::sum);
  }

  @Override
  public void called(LoggedCall call) {
    if (wanted.test(call)) {
      totals.countCall();
    }
  }

  @Override
  public void ended(LoggedCall call, LoggedResult result) {
    CallClassification classification =
        wanted.test(call) ? classifier.apply(call, result) : CallClassification.Success.NO_FAILURE;
    if (classification instanceof CallClassification.Failure failure) {
      Instant time = Timestamps.parse(call.time(), ZoneOffset.UTC).orElse(null);
      totals.countFailure(
          failure, new TriageTotals.Example(name, line, time, call, failure.evidence()));
    } else if (classification == CallClassification.Success.EXPECTED_EXIT) {
      totals.countExpectedExit();
    }
  }
}
