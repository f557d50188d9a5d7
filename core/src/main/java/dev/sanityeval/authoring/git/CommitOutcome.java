package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.git.GitRepository.Commit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of importing one commit.
 *
 * @param task its id; null if the commit was skipped
 * @param reason why it was skipped, or null
 */
public record CommitOutcome(
    String commit,
    String subject,
    @Nullable String task,
    @Nullable String reason,
    List<String> notes) {

  static CommitOutcome kept(Commit commit, String task, List<String> notes) {
    return new CommitOutcome(commit.id(), commit.subject(), task, null, notes);
  }

  static CommitOutcome skipped(Commit commit, String reason) {
    return new CommitOutcome(commit.id(), commit.subject(), null, reason, List.of());
  }
}
