package dev.sanityeval.support.errors;

/** Receives a command's progress messages and warnings. Thread-safe. */
public interface Notices {
  void info(String message);

  void warn(String message);

  /** Shown only under {@code -v}. */
  void detail(String message);
}
