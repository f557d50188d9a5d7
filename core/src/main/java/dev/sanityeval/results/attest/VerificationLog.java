package dev.sanityeval.results.attest;

import dev.sanityeval.results.attest.Verification.Kind;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The findings and notes on one folder. A file keeps its first finding. Any thread may add. */
public final class VerificationLog {
  private static final int MAX_NAMED = 5;

  private final String run;
  private final Map<String, Verification.Finding> findings = new TreeMap<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * @param run the folder's name in a plan; empty for the folder that the user named
   */
  public VerificationLog(String run) {
    this.run = run;
  }

  public synchronized void found(String file, Kind kind, String detail) {
    findings.putIfAbsent(file, new Verification.Finding(name(file), kind, detail));
  }

  public void inconsistent(String file, String detail) {
    found(file, Kind.INCONSISTENT, detail);
  }

  /** As {@link #found}, but replaces the detail of an earlier finding, and keeps its kind. */
  synchronized void explain(String file, Kind kind, String detail) {
    Verification.Finding earlier = findings.remove(file);
    found(file, earlier == null ? kind : earlier.kind(), detail);
  }

  /**
   * Reports each file that is missing, changed or added.
   *
   * @param listed hashes by path below the prefix
   * @param actual hashes by whole path, of all the files below the prefix
   * @param source what lists them, such as {@code the journal}
   */
  void compareHashes(
      String prefix, Map<String, String> listed, Map<String, String> actual, String source) {
    listed.forEach((name, hash) -> {
      if (!actual.containsKey(prefix + name)) {
        found(prefix + name, Kind.MISSING, source + " lists it");
      } else if (!hash.equals(actual.get(prefix + name))) {
        found(prefix + name, Kind.CHANGED, "its hash is not the one in " + source);
      }
    });
    actual.keySet().stream()
        .filter(file -> !listed.containsKey(file.substring(prefix.length())))
        .forEach(file -> found(file, Kind.ADDED, source + " does not list it"));
  }

  synchronized boolean hasFinding(String file) {
    return findings.containsKey(file);
  }

  public synchronized void note(String text) {
    notes.add(run.isEmpty() ? text : run + ": " + text);
  }

  /** Notes a sentence that ends with the names, unless there are none. */
  public void noteAny(String start, Collection<String> names) {
    if (!names.isEmpty()) {
      note(start + " " + list(names) + ".");
    }
  }

  /** The first few names, for a finding or a note. */
  public static String list(Collection<String> names) {
    return Wording.list(names, MAX_NAMED);
  }

  /** A file's path below the folder that the user named. */
  String name(String file) {
    return run.isEmpty() ? file : run + "/" + file;
  }

  public synchronized List<Verification.Finding> findings() {
    return List.copyOf(findings.values());
  }

  public synchronized List<String> notes() {
    return List.copyOf(notes);
  }
}
