package dev.sanityeval.grade;

import dev.sanityeval.problem.Wording;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.storage.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The events of {@code go test -json}; the log gets the text that they carry. */
final class GoReader implements ReportReader {
  private static final int MOST_OPEN = 10_000;

  private final TestReport report;
  private final Set<TestId> open = new LinkedHashSet<>();

  GoReader(TestReport report) {
    this.report = report;
  }

  @Override
  public String read(String line) {
    Optional<JsonNode> event =
        line.startsWith("{")
            ? Json.parseObject(line).filter(e -> e.has("Action"))
            : Optional.empty();
    return event.map(this::event).orElse(line + "\n");
  }

  private String event(JsonNode event) {
    TestId id = new TestId(text(event, "Package"), "", text(event, "Test"));
    switch (text(event, "Action")) {
      case "start", "run" -> {
        if (open.size() < MOST_OPEN) {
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
  public void finish(Exit exit) {
    boolean reachedEnd = open.isEmpty();
    List.copyOf(open).forEach(id -> end(id, TestStatus.FAILED));
    report.finish(reachedEnd);
  }
}
