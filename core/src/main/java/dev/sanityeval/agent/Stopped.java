package dev.sanityeval.agent;

import dev.sanityeval.sandbox.Exit;

/** Ends an attempt of the native agent, with every sub-agent in it. */
final class Stopped extends Exception {
  private static final long serialVersionUID = 1;

  final Exit.Ending ending;

  Stopped(Exit.Ending ending) {
    super(null, null, false, false);
    this.ending = ending;
  }
}
