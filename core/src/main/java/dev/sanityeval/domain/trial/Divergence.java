package dev.sanityeval.domain.trial;

/**
 * Where an agent left its script or its recording, or else that it never answered. It fails the
 * case, whatever the assertions say.
 *
 * @param step as in the trace; one more than its last for what should have followed
 */
public record Divergence(String kind, int step, String message) {
  public static final String STEP_FAILED = "script_step_failed";
  public static final String LEFT_SCRIPT = "left_script";
  public static final String LEFT_RECORDING = "left_recording";
  public static final String NO_ANSWER = "no_answer";
}
