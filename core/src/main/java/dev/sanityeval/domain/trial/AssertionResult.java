package dev.sanityeval.domain.trial;

import dev.sanityeval.support.io.Redactor;
import org.jspecify.annotations.Nullable;

/** What became of one assertion. docs/cases.md describes each field. */
public record AssertionResult(
    String type,
    @Nullable String name,
    double weight,
    Status status,
    String expected,
    String actual) {
  /** The verdict in one word. */
  public enum Status {
    PASSED,
    FAILED,
    /** It is for the other mode. */
    SKIPPED,
    /** It could not be decided, so the case has no score unless another one failed. */
    UNSCORED
  }

  boolean isFailure() {
    return status == Status.FAILED || status == Status.UNSCORED;
  }

  public String title() {
    return name != null ? name : expected;
  }

  public AssertionResult redacted(Redactor redactor) {
    return new AssertionResult(
        type,
        name == null ? null : redactor.redact(name),
        weight,
        status,
        redactor.redact(expected),
        redactor.redact(actual));
  }
}
