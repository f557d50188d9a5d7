package dev.sanityeval.authoring.git;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of one commit.
 *
 * @param task its id; null if the commit was passed over
 * @param reason why it was; else null
 */
public record CommitOutcome(
    String commit,
    String subject,
    @Nullable String task,
    @Nullable String reason,
    List<String> notes) {

  static CommitOutcome kept(GitRepository.Commit commit, String task, List<String> notes) {
    return new CommitOutcome(commit.id(), commit.subject(), task, null, notes);
  }

  static CommitOutcome passedOver(GitRepository.Commit commit, String reason) {
    return new CommitOutcome(commit.id(), commit.subject(), null, reason, List.of());
  }
}
