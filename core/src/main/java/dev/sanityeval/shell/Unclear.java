package dev.sanityeval.shell;

/** What a line does cannot be told from its text. The message is a clause that says why. */
public final class Unclear extends RuntimeException {
  public Unclear(String why) {
    super(why, null, false, false);
  }
}
