package dev.sanityeval.results.compare;

import dev.sanityeval.results.toolerrors.TriageFindings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One trial: what its agent did, what was blocked, where things first went wrong, and why its calls
 * failed. The terminal and the page both show this.
 *
 * @param label of the agent, as in a comparison
 * @param blocked the numbers of those steps
 * @param firstFailure the first call that failed or was blocked
 * @param firstDifference from the passing trial that is most like it; null for a trial that passed,
 *     and where no passing one has calls
 * @param findings why its calls failed, as triage classifies them
 */
public record TrialExplanation(
    String label,
    int repeat,
    String status,
    String error,
    List<TraceStep> calls,
    List<Integer> blocked,
    @Nullable FirstMistake firstFailure,
    @Nullable FirstMistake firstDifference,
    List<TriageFindings.Finding> findings) {
  /**
   * A place where things went wrong.
   *
   * @param step null if it is none of the trial's calls
   * @param text a sentence
   */
  public record FirstMistake(@Nullable Integer step, String text) {}

  /** Where it first went wrong: the first failure, and the first difference. */
  public List<FirstMistake> mistakes() {
    return Stream.concat(Stream.ofNullable(firstFailure), Stream.ofNullable(firstDifference))
        .toList();
  }
}
