package dev.sanityeval.authoring.git;

import dev.sanityeval.authoring.git.GitRepository.Commit;
import dev.sanityeval.support.errors.Wording;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work in a history: a commit, or all of a pull request.
 *
 * @param commit the last of it, or the merge
 * @param base what it started from; null for the first commit
 * @param message what its authors say about it, starting with a title
 */
record Change(Commit commit, @Nullable String base, String message) {
  String title() {
    return Wording.oneLine(message.lines().findFirst().orElse(""));
  }
}
