package dev.sanityeval.support.shell;

/** A command line cannot be analyzed without running it. The message is a clause that says why. */
public final class UnanalyzableException extends RuntimeException {
  public UnanalyzableException(String why) {
    super(why, null, false, false);
  }
}
