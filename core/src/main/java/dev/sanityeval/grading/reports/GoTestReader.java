package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.support.io.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The events of {@code go test -json}; the log gets the text that they carry. Go wraps all that a
 * test prints, on either stream, in events of its own.
 */
final class GoTestReader implements TestReportReader {
  private static final Pattern EVENT = Pattern.compile("\\{\"(?:Time|Action|ImportPath)\":");

  private final TestReport report;
  private final Set<TestId> open = new LinkedHashSet<>();

  GoTestReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    int start = 0;
    JsonNode event = parse(line);
    if (event == null) {
      // A script around the runner may have printed text with no line ending.
      for (Matcher found = EVENT.matcher(line); found.find(); ) {
        start = found.start();
      }
      event = start == 0 ? null : parse(line.substring(start));
    }
    if (event == null) {
      return line + "\n";
    }
    return (start == 0 ? "" : line.substring(0, start) + "\n") + event(event);
  }

  private static @Nullable JsonNode parse(String text) {
    return text.startsWith("{")
        ? Json.parseObject(text).filter(event -> event.has("Action")).orElse(null)
        : null;
  }

  private String event(JsonNode event) {
    TestId id = new TestId(text(event, "Package"), "", text(event, "Test"));
    switch (text(event, "Action")) {
      case "start", "run" -> {
        if (open.size() < 2 * ReportLimits.MAX_TESTS) {
          open.add(id);
        } else {
          report.refuse(ReportLimits.TOO_MANY_TESTS);
        }
      }
      case "pass" -> end(id, TestStatus.PASSED);
      case "fail" -> end(id, TestStatus.FAILED);
      case "skip" -> end(id, TestStatus.SKIPPED);
      default -> {}
    }
    return event.path("Output").asString("");
  }

  private static String text(JsonNode event, String field) {
    return event.path(field).asString("");
  }

  private void end(TestId id, TestStatus status) {
    open.remove(id);
    // An event with no test is about the whole package.
    if (!id.name().isEmpty()) {
      report.add(id.suite(), "", id.name(), status);
    }
  }

  @Override
  public void finish(ExitStatus exit) {
    boolean reachedEnd = open.isEmpty();
    List.copyOf(open).forEach(id -> end(id, TestStatus.FAILED));
    report.finish(reachedEnd);
  }
}
