package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check.
 *
 * @param id what was checked; several results may share an id
 * @param checked false if it could not be checked, which is a warning and never ok
 * @param detail the evidence
 * @param fix null when the status is ok
 */
public record DoctorCheck(
    String id,
    FailureLayer layer,
    Status status,
    boolean checked,
    String detail,
    @Nullable String fix) {
  /** From the best to the worst. */
  public enum Status {
    OK,
    WARN,
    FAIL
  }

  DoctorCheck withTexts(UnaryOperator<String> change) {
    return new DoctorCheck(
        id, layer, status, checked, change.apply(detail), fix == null ? null : change.apply(fix));
  }
}
