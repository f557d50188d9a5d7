package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.results.toolerrors.FailureLayer;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One thing that was looked at.
 *
 * @param id its kind; several checks may be of one kind
 * @param checked false if it could not be looked at, which is a warning and never ok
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

  /** Makes the checks of one id. */
  record Kind(String id, FailureLayer layer) {
    DoctorCheck ok(String detail) {
      return new DoctorCheck(id, layer, Status.OK, true, detail, null);
    }

    DoctorCheck warn(String detail, String fix) {
      return new DoctorCheck(id, layer, Status.WARN, true, detail, fix);
    }

    DoctorCheck fail(String detail, String fix) {
      return new DoctorCheck(id, layer, Status.FAIL, true, detail, fix);
    }

    DoctorCheck fault(boolean grave, String detail, String fix) {
      return grave ? fail(detail, fix) : warn(detail, fix);
    }

    DoctorCheck unchecked(String why, String fix) {
      return new DoctorCheck(id, layer, Status.WARN, false, "Not checked: " + why, fix);
    }

    /** The findings, or else that all is well. */
    List<DoctorCheck> orOk(List<DoctorCheck> findings, String detail) {
      return findings.isEmpty() ? List.of(ok(detail)) : findings;
    }
  }

  DoctorCheck withTexts(UnaryOperator<String> change) {
    return new DoctorCheck(
        id, layer, status, checked, change.apply(detail), fix == null ? null : change.apply(fix));
  }
}
