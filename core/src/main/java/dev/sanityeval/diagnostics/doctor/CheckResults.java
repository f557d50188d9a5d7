package dev.sanityeval.diagnostics.doctor;

import dev.sanityeval.diagnostics.doctor.DoctorCheck.Status;
import dev.sanityeval.results.toolerrors.FailureLayer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the results of doctor's checks, in the order in which they are reported. */
final class CheckResults {
  private final List<DoctorCheck> all = new ArrayList<>();

  Check check(String id, FailureLayer layer) {
    return new Check(id, layer);
  }

  List<DoctorCheck> all() {
    return List.copyOf(all);
  }

  /** Reports any number of results under one id. */
  final class Check {
    private final String id;
    private final FailureLayer layer;
    private boolean reported;

    private Check(String id, FailureLayer layer) {
      this.id = id;
      this.layer = layer;
    }

    void ok(String detail) {
      add(Status.OK, true, detail, null);
    }

    void warn(String detail, String fix) {
      add(Status.WARN, true, detail, fix);
    }

    void fail(String detail, String fix) {
      add(Status.FAIL, true, detail, fix);
    }

    void failOrWarn(boolean fail, String detail, String fix) {
      add(fail ? Status.FAIL : Status.WARN, true, detail, fix);
    }

    void unchecked(String why, String fix) {
      add(Status.WARN, false, "Not checked: " + why, fix);
    }

    /** Reports success, unless this check has already reported something. */
    void otherwiseOk(String detail) {
      if (!reported) {
        ok(detail);
      }
    }

    boolean hasReported() {
      return reported;
    }

    private void add(Status status, boolean checked, String detail, @Nullable String fix) {
      reported = true;
      all.add(new DoctorCheck(id, layer, status, checked, detail, fix));
    }
  }
}
