package dev.sanityeval.support.shell;

/** What a line does cannot be told from its text. The message is a clause that says why. */
public final class UnanalyzableException extends RuntimeException {
  public UnanalyzableException(String why) {
    super(why, null, false, false);
  }
}
