package dev.sanityeval.triage;

import dev.sanityeval.triage.RecordReader.Flaw;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One file, from its bytes to its session's totals. */
final class LogScan implements RecordReader.Sink, Pairing.Listener {
  private final String name;
  private final BiFunction<Call, Result, Verdict> judge;
  private final Predicate<Call> wanted;
  private final Totals totals;
  private final Pairing pairing = new Pairing(this);
  private final Map<Flaw, Long> flaws = new EnumMap<>(Flaw.class);
  private long line;

  /**
   * @param name what findings call the file
   */
  LogScan(
      String name, BiFunction<Call, Result, Verdict> judge, Predicate<Call> wanted, Totals totals) {
    this.name = name;
    this.judge = judge;
    this.wanted = wanted;
    this.totals = totals;
  }

  void read(InputStream in) throws IOException {
    new RecordReader(this).read(in);
    Dialect dialect = pairing.dialect();
    if (dialect == null) {
      totals.countOtherFile();
    } else {
      totals.countLog(dialect, flaws);
    }
  }

  @Override
  public void accept(JsonNode record, long at) {
    line = at;
    Dialect last = pairing.dialect();
    if (last != null && last.read(record, pairing)) {
      return;
    }
    for (Dialect dialect : Dialect.ALL) {
      if (!dialect.equals(last) && dialect.read(record, pairing)) {
        pairing.recognised(dialect);
        return;
      }
    }
    passOver(Flaw.UNKNOWN_RECORD);
  }

  @Override
  public void passOver(Flaw flaw) {
    flaws.merge(flaw, 1L, Long::sum);
  }

  @Override
  public void called(Call call) {
    if (wanted.test(call)) {
      totals.countCall();
    }
  }

  @Override
  public void ended(Call call, Result result) {
    Verdict verdict = wanted.test(call) ? judge.apply(call, result) : Verdict.Fine.NO_FAILURE;
    if (verdict instanceof Verdict.Failure failure) {
      Instant time = Times.parse(call.time(), ZoneOffset.UTC).orElse(null);
      totals.countFailure(failure, new Totals.Example(name, line, time, call, failure.evidence()));
    } else if (verdict == Verdict.Fine.EXPECTED_EXIT) {
      totals.countExpectedExit();
    }
  }
}
