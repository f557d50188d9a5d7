package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.results.toolerrors.FailureLayer;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The lock files of a repository, its worktrees and its submodules. */
final class GitLocks {
  private static final DoctorCheck.Kind LOCKS = new DoctorCheck.Kind("lock.git", FailureLayer.LOCK);

  private record Lock(Path file, BasicFileAttributes facts, Optional<String> holder) {
    boolean isStale() {
      return facts.size() == 0 && holder.isEmpty();
    }
  }

  private final ProjectRepository repository;
  private final Path folder;

  GitLocks(ProjectRepository repository, Path folder) {
    this.repository = repository;
    this.folder = folder;
  }

  List<DoctorCheck> checks() throws IOException {
    Optional<String> refusal = repository.refusal();
    if (refusal.isPresent()) {
      return List.of(LOCKS.unchecked(refusal.get(), "Get `git status` to work in the folder."));
    }
    if (repository.gitFolder().isEmpty()) {
      return List.of(LOCKS.ok("The folder is in no git repository, so it has no git locks."));
    }
    List<Path> unreadable = new ArrayList<>();
    List<DoctorCheck> checks =
        new ArrayList<>(find(holders(), unreadable).stream().map(this::check).toList());
    unreadable.forEach(path ->
        checks.add(LOCKS.unchecked(path + " cannot be read.", "Make it readable for you.")));
    return LOCKS.orOk(checks, "No lock in " + repository.gitFolder().get() + ", for any worktree.");
  }

  private DoctorCheck check(Lock lock) {
    Path file = lock.file();
    if (lock.holder().isPresent()) {
      return LOCKS.warn(
          "%s may be held by %s.".formatted(file, lock.holder().get()),
          "Let that process finish, or close the editor that it waits for.");
    }
    if (lock.isStale()) {
      return LOCKS.fail(
          "%s is stale: it is empty, and no git is running here.".formatted(file),
          "Run `%s`. If it comes back, add `-- COMMAND` to run your command straight after."
              .formatted(
                  ShellQuoting.join(List.of("sanity", "doctor", folder.toString(), "--fix"))));
    }
    String quoted = ShellQuoting.quote(file.toString());
    String look =
        file.endsWith("index.lock")
            ? "GIT_INDEX_FILE=" + quoted + " git diff --cached"
            : "cat " + quoted;
    // Among the refs, a file of any other name would be taken for one.
    Path kept =
        repository
            .gitFolder()
            .orElseThrow()
            .resolve(
                "saved-"
                    + FileOps.name(file).replaceFirst("\\.lock$", "")
                    + "-"
                    + lock.facts().lastModifiedTime().toMillis());
    return LOCKS.fail(
        "%s blocks git, and no git is running here. It has %s, and may hold staged work."
            .formatted(file, Wording.count(lock.facts().size(), "byte")),
        "Keep it. See what it holds by `%s`, and set it aside by `mv -n %s %s`."
            .formatted(look, quoted, ShellQuoting.quote(kept.toString())));
  }

  /** Clears the stale locks, after telling of each, and gives those that are gone. */
  List<Path> clear(Notices notices) throws IOException {
    repository.refusal().ifPresent(why -> notices.warn("No lock was looked for: " + why));
    LockHolders holders = holders();
    List<Path> cleared = new ArrayList<>();
    for (Lock lock : find(holders, new ArrayList<>())) {
      if (!lock.isStale()) {
        notices.info(
            "Leaving %s: %s."
                .formatted(
                    lock.file(),
                    lock.holder()
                        .map(holder -> "it may be held by " + holder)
                        .orElse("it is not empty, and may hold staged work")));
        continue;
      }
      notices.info("Clearing " + lock.file() + ": it is empty, and no git is running here.");
      try {
        if (isStillStale(lock, holders)) {
          Files.delete(lock.file());
          cleared.add(lock.file());
        } else {
          notices.info("Leaving it after all: it has just been taken.");
        }
      } catch (NoSuchFileException _) {
        notices.info("It has gone by itself.");
      } catch (IOException e) {
        notices.warn(Wording.describe(e));
      }
    }
    return cleared;
  }

  private static boolean isStillStale(Lock lock, LockHolders holders) throws IOException {
    if (holders.of(lock.file()).isPresent()) {
      return false;
    }
    BasicFileAttributes now =
        Files.readAttributes(lock.file(), BasicFileAttributes.class, NOFOLLOW_LINKS);
    return now.size() == 0
        && Objects.equals(now.fileKey(), lock.facts().fileKey())
        && now.lastModifiedTime().equals(lock.facts().lastModifiedTime());
  }

  private LockHolders holders() throws IOException {
    List<Path> places = new ArrayList<>(repository.worktrees());
    places.add(repository.top());
    repository.gitFolder().ifPresent(places::add);
    return new LockHolders(places);
  }

  private List<Lock> find(LockHolders holders, List<Path> unreadable) throws IOException {
    if (repository.gitFolder().isEmpty()) {
      return List.of();
    }
    Path root = repository.gitFolder().get();
    List<Lock> locks = new ArrayList<>();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes facts) {
            boolean bulk =
                path.toString().matches(".*/objects/\\p{XDigit}{2}")
                    && !root.relativize(path).toString().contains("refs/");
            // Some tools keep whole checkouts in there, whose yarn.lock is none of git's.
            boolean checkout =
                !path.equals(root) && Files.exists(path.resolve(".git"), NOFOLLOW_LINKS);
            return bulk || checkout ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes facts) {
            if (facts.isRegularFile() && isGits(root.relativize(file).toString())) {
              locks.add(new Lock(file, facts, holders.of(file)));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) {
            if (!(e instanceof NoSuchFileException)) {
              unreadable.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    locks.sort(Comparator.comparing(Lock::file));
    return locks;
  }

  /** Other tools keep locks in there too, which mean something else. */
  private static boolean isGits(String relative) {
    return relative.matches(
        "(modules/.+/)?(worktrees/[^/]+/)?(index|[A-Z_]*HEAD|AUTO_MERGE|config(\\.worktree)?|packed-refs|shallow|gc\\.(pid|log)|info/sparse-checkout|(refs|logs|objects|reftable)/.+)\\.lock");
  }
}
