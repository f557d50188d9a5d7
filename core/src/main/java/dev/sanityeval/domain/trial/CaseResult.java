package dev.sanityeval.domain.trial;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.grading.cases.Case;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a trial's result has for a case alone. docs/cases.md describes each field.
 *
 * @param answeredBy {@code script}, {@code recording} or {@code provider}; null if it was skipped
 * @param response its start
 * @param agentUsage without the judge's; null if it is not known
 * @param hint what the failure suggests
 */
public record CaseResult(
    CaseMode mode,
    String source,
    String description,
    List<String> tags,
    @Nullable String answeredBy,
    String response,
    long turns,
    Latency latency,
    @Nullable Usage agentUsage,
    List<AssertionResult> assertions,
    @JsonProperty("departure") @Nullable Divergence divergence,
    List<JudgeRuling> rulings,
    @Nullable String hint) {
  /** In a trial's folder, with the whole response. */
  public static final String RESPONSE_FILE = "response.txt";

  /** For a trial in which no assertion was checked. */
  public static CaseResult unchecked(
      Case subject, CaseMode mode, String source, @Nullable String answeredBy) {
    return new CaseResult(
        mode,
        source,
        subject.description(),
        subject.tags(),
        answeredBy,
        "",
        0,
        new Latency(0, 0, 0),
        null,
        List.of(),
        null,
        List.of(),
        null);
  }

  /** The share, by weight, of the assertions that passed. */
  public double score() {
    double passed = weight(AssertionResult.Status.PASSED);
    return divergence != null || passed == 0
        ? 0
        : passed / (passed + weight(AssertionResult.Status.FAILED));
  }

  private double weight(AssertionResult.Status status) {
    return with(status).stream().mapToDouble(AssertionResult::weight).sum();
  }

  public List<AssertionResult> with(AssertionResult.Status status) {
    return assertions.stream().filter(assertion -> assertion.status() == status).toList();
  }

  /** Lines that put what was expected beside what happened. */
  public List<String> describe(boolean onlyFaults) {
    List<String> lines = new ArrayList<>();
    if (divergence != null) {
      lines.add("failed: " + divergence.message());
    }
    for (AssertionResult one : assertions) {
      if (!onlyFaults
          || one.status() == AssertionResult.Status.FAILED
          || one.status() == AssertionResult.Status.UNSCORED) {
        lines.add(Wording.nameOf(one.status()) + ": " + requireNonNullElse(one.name(), one.type()));
        lines.add("  expected: " + one.expected());
        lines.add("  actual:   " + one.actual());
      }
    }
    if (hint != null) {
      lines.add("hint: " + hint);
    }
    return lines;
  }
}
