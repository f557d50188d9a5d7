package dev.sanityeval.grading.reports;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The events of {@code go test -json}; the log gets the text that they carry. */
final class GoTestReader implements TestReportReader {
  private static final int MAX_OPEN = 10_000;

  private final TestReport report;
  private final Set<TestId> open = new LinkedHashSet<>();

  GoTestReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    JsonNode event = line.startsWith("{") ? Json.parseObject(line).orElse(null) : null;
    return event != null && event.has("Action") ? event(event) : line + "\n";
  }

  private String event(JsonNode event) {
    TestId id = new TestId(text(event, "Package"), "", text(event, "Test"));
    switch (text(event, "Action")) {
      case "start", "run" -> {
        if (open.size() < MAX_OPEN) {
          open.add(id);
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
    return Wording.shorten(event.path(field).asString(""), 500);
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
