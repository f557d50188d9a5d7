package dev.sanityeval.results.attest;

import dev.sanityeval.results.attest.Verification.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The findings and notes on one folder. A file keeps its first finding. Any thread may add. */
public final class VerificationLog {
  private final String prefix;
  private final Map<String, Verification.Finding> findings = new TreeMap<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * @param run the folder's name in a plan; empty for the folder that the reader named
   */
  public VerificationLog(String run) {
    prefix = run;
  }

  public synchronized void found(String file, Kind kind, String detail) {
    findings.putIfAbsent(file, new Verification.Finding(name(file), kind, detail));
  }

  /** As {@link #found}, but says more than an earlier finding did, whose kind stays. */
  synchronized void explain(String file, Kind kind, String detail) {
    Verification.Finding earlier = findings.remove(file);
    found(file, earlier == null ? kind : earlier.kind(), detail);
  }

  synchronized boolean faults(String file) {
    return findings.containsKey(file);
  }

  public synchronized void note(String text) {
    notes.add(prefix.isEmpty() ? text : prefix + ": " + text);
  }

  /** A file as the reader would name it. */
  String name(String file) {
    return prefix.isEmpty() ? file : prefix + "/" + file;
  }

  public synchronized List<Verification.Finding> findings() {
    return List.copyOf(findings.values());
  }

  public synchronized List<String> notes() {
    return List.copyOf(notes);
  }
}
