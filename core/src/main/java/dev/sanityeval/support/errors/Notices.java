package dev.sanityeval.support.errors;

/** Takes what a command says while it works. Any thread may call it. */
public interface Notices {
  void info(String message);

  void warn(String message);

  /** Shown only under {@code -v}. */
  void detail(String message);
}
