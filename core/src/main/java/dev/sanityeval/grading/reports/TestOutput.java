package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.task.TestReportFormat;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Streams;
import dev.sanityeval.support.io.LineSplitter;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes the output of one test command, gives each line to the reader of its stream, and writes
 * both streams to the log in whole lines.
 */
public final class TestOutput implements Closeable {
  private record Source(TestReport report, TestReportReader reader) {}

  private final Map<ReportStream, Source> sources = new EnumMap<>(ReportStream.class);
  private final OutputStream log;
  private final LineSplitter stdout;
  private final LineSplitter stderr;

  /**
   * @param stream where the task's reference printed its report
   * @param workspace removed from names
   * @param files null where the report is in the output
   */
  public TestOutput(
      TestReportFormat format,
      ReportStream stream,
      String workspace,
      @Nullable ReportFiles files,
      OutputStream log) {
    this.log = new BufferedOutputStream(log);
    boolean apart = needsSeparateStreams(format, files != null);
    List<ReportStream> read = List.of(apart ? stream : ReportStream.BOTH);
    if (read.contains(ReportStream.UNKNOWN)) {
      read = List.of(ReportStream.STDOUT, ReportStream.STDERR, ReportStream.BOTH);
    }
    for (ReportStream one : read) {
      TestReport report = new TestReport(workspace, one);
      sources.put(one, new Source(report, TestReportReader.of(format, report, files)));
    }
    stdout = lines(ReportStream.STDOUT, format, files != null);
    stderr = apart ? lines(ReportStream.STDERR, format, false) : stdout;
  }

  /**
   * A stream of its own costs a pipe, and loses the order between the two. A report in a file needs
   * none, {@code go test} wraps what its tests print, and cargo reports on both streams in turn.
   */
  public static boolean needsSeparateStreams(TestReportFormat format, boolean inFiles) {
    return format == TestReportFormat.TAP || (format == TestReportFormat.JUNIT_XML && !inFiles);
  }

  private LineSplitter lines(ReportStream stream, TestReportFormat format, boolean inFiles) {
    List<Source> readers =
        sources.values().stream()
            .filter(one ->
                one.report().stream() == stream || one.report().stream() == ReportStream.BOTH)
            .toList();
    LineSplitter.Sink sink =
        line -> {
          String shown = line + "\n";
          for (Source source : readers) {
            shown = source.reader().read(line);
          }
          log.write(shown.getBytes(UTF_8));
        };
    return switch (format) {
      case TAP, GO, LIBTEST ->
          new LineSplitter(
              ReportLimits.MAX_LINE_BYTES,
              sink,
              () -> readers.forEach(one -> one.report().refuse(ReportLimits.LINE_TOO_LONG)));
      // A whole XML document may be one line, which the output limit bounds.
      case JUNIT_XML ->
          new LineSplitter(inFiles ? ReportLimits.MAX_LINE_BYTES : Integer.MAX_VALUE, sink);
      case EXIT_CODE -> new LineSplitter(ReportLimits.MAX_LINE_BYTES, sink);
    };
  }

  public Streams streams() {
    return new Streams(null, stdout, stderr);
  }

  /** Whether the report is past a limit already, so that the command may as well be stopped. */
  public boolean isRefused() {
    return first().refusal().isPresent();
  }

  private TestReport first() {
    return sources.values().iterator().next().report();
  }

  /** Takes the last lines, and flushes the log without closing it. */
  @Override
  public void close() throws IOException {
    stdout.close();
    stderr.close();
    log.flush();
  }

  /** Call it once, after {@link #close} and after every process of the command has ended. */
  public TestReport report(ExitStatus exit) {
    sources.values().forEach(source -> source.reader().finish(exit));
    if (sources.size() == 1 || isRefused()) {
      return first();
    }
    TestReport out = requireNonNull(sources.get(ReportStream.STDOUT)).report();
    TestReport err = requireNonNull(sources.get(ReportStream.STDERR)).report();
    if (weight(out) == weight(err) && weight(out) > 0) {
      return requireNonNull(sources.get(ReportStream.BOTH)).report();
    }
    return weight(err) > weight(out) ? err : out;
  }

  /** A whole report outweighs lines that only look like results. */
  private static int weight(TestReport report) {
    if (report.outcomes().isEmpty() && report.refusal().isEmpty()) {
      return 0;
    }
    return report.isComplete() ? 2 : 1;
  }
}
