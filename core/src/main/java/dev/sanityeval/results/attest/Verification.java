package dev.sanityeval.results.attest;

import dev.sanityeval.support.io.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of checking a run's folder, or each run of a plan.
 *
 * @param notes what a reader should know, though it does not fail the check
 * @param signer null unless one key signed every run, and their plan
 * @param regrade null unless it was asked for
 */
public record Verification(
    int formatVersion,
    boolean ok,
    int files,
    List<Finding> findings,
    List<String> notes,
    @Nullable String signer,
    List<Run> runs,
    @Nullable Regrade regrade) {

  /** What is wrong. docs/verifying.md describes each. */
  public enum Kind {
    CHANGED,
    MISSING,
    ADDED,
    UNREADABLE,
    INCONSISTENT,
    UNSIGNED,
    BAD_SIGNATURE,
    OTHER_SIGNER,
    DIFFERS,
    NOT_REGRADED,
    /** A problem of this machine, and not of the folder. */
    CANNOT_GRADE
  }

  /**
   * @param file a path below the folder that was named; for a regrade, that of the trial's folder
   */
  public record Finding(String file, Kind kind, String detail) {}

  /**
   * @param folder its name in the plan's folder, or {@code .} for a run by itself
   * @param signer null unless the signature is valid
   */
  public record Run(String folder, @Nullable String signer) {}

  /**
   * @param trials all that were planned
   * @param confirmed those whose tests ran again, with the result in the journal
   * @param untested those with no test result to confirm: unscored, violations, refused solutions
   */
  public record Regrade(int trials, int confirmed, int untested) {}

  /** For one folder in a format that has no signature and cannot be regraded. */
  public static Verification unsigned(int files, List<Finding> findings, List<String> notes) {
    return new Verification(
        Json.FORMAT_VERSION, findings.isEmpty(), files, findings, notes, null, List.of(), null);
  }

  public boolean hasOnly(Kind... kinds) {
    return findings.stream().map(Finding::kind).allMatch(List.of(kinds)::contains);
  }
}
