package dev.sanityeval.authoring.git;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.authoring.git.GitRepository.Commit;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lists the changes of a history, newest first, so that no commit is part of two. A merge is one
 * change against its first parent, unless the merged branch is itself made of pull requests.
 */
final class ChangeWalker {
  private static final int MAX_MESSAGES = 12;
  private static final Pattern TRAILER =
      Pattern.compile(
          "(?im)^([\\w-]+-by|change-id|reviewed-on|git-svn-id): .*\\n?|^\\(cherry picked from .*\\n?|^See merge request .*|^-{5,}$");
  private static final Pattern MERGE =
      Pattern.compile(
          "Merged? (pull request|branch|remote-tracking|commit|tag|in|PR|[0-9a-f]{7,})\\b.*");

  /** What {@code git pull} writes, and a merge of one lasting branch into another. */
  private static final Pattern SYNC =
      Pattern.compile("Merge (remote-tracking )?branch '(\\w+/)?(main|master|develop|stable)'.*");

  private final GitRepository repository;
  private final PullRequests requests;
  private final Deque<String> waiting;

  /**
   * @param mainLine newest first
   */
  ChangeWalker(GitRepository repository, List<String> mainLine, PullRequests requests) {
    this.repository = repository;
    this.requests = requests;
    waiting = new ArrayDeque<>(mainLine);
  }

  Optional<Change> next() throws IOException {
    while (!waiting.isEmpty()) {
      Commit commit = repository.commit(waiting.removeFirst());
      if (commit.parents().size() < 2) {
        return Optional.of(single(commit));
      }
      List<Commit> merged = repository.merged(commit);
      boolean ofRequests =
          merged.stream().filter(one -> PullRequests.isNumbered(one.subject())).count() > 1;
      if (!ofRequests && !SYNC.matcher(commit.subject()).matches()) {
        return Optional.of(change(commit, commit.parents().getFirst(), messageOf(commit, merged)));
      }
      merged.reversed().forEach(one -> waiting.addFirst(one.id()));
    }
    return Optional.empty();
  }

  /** A commit, with those before it if they are the rest of a pull request that was rebased. */
  private Change single(Commit commit) throws IOException {
    List<Commit> rebased = new ArrayList<>();
    Commit next = commit;
    List<String> subjects = requests.subjectsEndingAt(commit);
    for (String subject : subjects) {
      if (next.parents().size() != 1 || !next.subject().startsWith(subject)) {
        break;
      }
      rebased.add(next);
      next = repository.commit(next.parents().getFirst());
    }
    if (rebased.size() > 1 && rebased.size() == subjects.size()) {
      rebased.forEach(one -> waiting.remove(one.id()));
      return change(commit, next.id(), commit.message());
    }
    return change(
        commit, commit.parents().isEmpty() ? null : commit.parents().getFirst(), commit.message());
  }

  private Change change(Commit commit, @Nullable String base, String message) {
    return new Change(
        commit, base, requests.describe(commit, TRAILER.matcher(message).replaceAll("").strip()));
  }

  /** The merge's own words, and then those of the commits that it brought. */
  private static String messageOf(Commit merge, List<Commit> merged) {
    String own = merge.message();
    if (MERGE.matcher(merge.subject()).matches()) {
      own = own.lines().skip(1).collect(joining("\n")).strip();
    }
    List<String> parts = new ArrayList<>(List.of(own));
    for (Commit one :
        merged.reversed().stream()
            .filter(one -> one.parents().size() == 1)
            .limit(MAX_MESSAGES)
            .toList()) {
      boolean said = parts.stream().anyMatch(part -> part.contains(one.subject()));
      String text =
          said ? one.message().lines().skip(1).collect(joining("\n")).strip() : one.message();
      if (parts.stream().noneMatch(part -> part.contains(text))) {
        parts.add(text);
      }
    }
    return parts.stream().filter(part -> !part.isBlank()).collect(joining("\n\n"));
  }
}
