package dev.sanityeval.gateway.server;

/** How far the model got in a trial. It decides which faults can leave the trial unscored. */
public enum ModelWork {
  /** No model produced any output. */
  NONE,
  /** A model produced some output, but each of its responses broke off. */
  BROKEN_OFF,
  /** A model answered, perhaps only for a title, but the run's model never did. */
  OTHER_MODEL,
  /** The run's model answered, and may have had more to do. */
  UNDER_WAY,
  /** The model ended its turn, or had a whole attempt. A later fault cut nothing short. */
  FINISHED;

  /** Whether any model answered. */
  public boolean answered() {
    return this != NONE && this != BROKEN_OFF;
  }
}
