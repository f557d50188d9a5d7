package dev.sanityeval.diagnostics.doctor;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.diagnostics.doctor.CheckResults.Check;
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

/** Finds and deletes stale git lock files in a repository, its worktrees and its submodules. */
record GitLocks(ProjectRepository repository, Path folder) {
  private record Lock(Path file, BasicFileAttributes attributes, Optional<String> holder) {
    boolean isStale() {
      return attributes.size() == 0 && holder.isEmpty();
    }
  }

  void run(CheckResults results) throws IOException {
    Check check = results.check("lock.git", FailureLayer.LOCK);
    if (repository.error().isPresent()) {
      check.unchecked(repository.error().get(), "Get `git status` to work in the folder.");
    } else if (repository.gitFolder().isEmpty()) {
      check.ok("The folder is not in a git repository, so it has no git locks.");
    } else {
      List<Path> unreadable = new ArrayList<>();
      find(holders(), unreadable).forEach(lock -> report(lock, check));
      unreadable.forEach(path -> check.unchecked(path + " cannot be read.", "Make it readable."));
      check.otherwiseOk("No lock in " + repository.gitFolder().get() + ", for any worktree.");
    }
  }

  private void report(Lock lock, Check check) {
    Path file = lock.file();
    if (lock.holder().isPresent()) {
      check.warn(
          "%s may be held by %s.".formatted(file, lock.holder().get()),
          "Let that process finish, or close the editor that it waits for.");
    } else if (lock.isStale()) {
      String command = ShellQuoting.join(List.of("sanity", "doctor", folder.toString(), "--fix"));
      check.fail(
          "%s is stale: it is empty, and no git is running here.".formatted(file),
          "Run `%s`. If it comes back, add `-- COMMAND` to run your command straight after."
              .formatted(command));
    } else {
      reportNonEmpty(lock, check);
    }
  }

  private void reportNonEmpty(Lock lock, Check check) {
    Path file = lock.file();
    String quoted = ShellQuoting.quote(file.toString());
    String inspect =
        file.endsWith("index.lock")
            ? "GIT_INDEX_FILE=" + quoted + " git diff --cached"
            : "cat " + quoted;
    // The copy goes in the git folder itself, because git would read a file under refs/ as a ref.
    String name = FileOps.name(file).replaceFirst("\\.lock$", "");
    long modified = lock.attributes().lastModifiedTime().toMillis();
    Path kept = repository.gitFolder().orElseThrow().resolve("saved-" + name + "-" + modified);
    check.fail(
        "%s blocks git, and no git is running here. It has %s, and may hold staged work."
            .formatted(file, Wording.count(lock.attributes().size(), "byte")),
        "Keep it. Inspect it with `%s`, and move it aside with `mv -n %s %s`."
            .formatted(inspect, quoted, ShellQuoting.quote(kept.toString())));
  }

  /** Deletes the stale locks, announcing each one first, and returns those that it deleted. */
  List<Path> clear(Notices notices) throws IOException {
    repository.error().ifPresent(why -> notices.warn("Cannot look for locks: " + why));
    LockHolders holders = holders();
    List<Path> cleared = new ArrayList<>();
    for (Lock lock : find(holders, new ArrayList<>())) {
      if (!lock.isStale()) {
        Optional<String> held = lock.holder().map(holder -> "it may be held by " + holder);
        String reason = held.orElse("it is not empty, and may hold staged work");
        notices.info("Leaving " + lock.file() + ": " + reason + ".");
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
        notices.info("It has already been removed.");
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
        && Objects.equals(now.fileKey(), lock.attributes().fileKey())
        && now.lastModifiedTime().equals(lock.attributes().lastModifiedTime());
  }

  private LockHolders holders() throws IOException {
    List<Path> folders = new ArrayList<>(repository.worktrees());
    folders.add(repository.top());
    repository.gitFolder().ifPresent(folders::add);
    return new LockHolders(folders);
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
          public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes attributes) {
            boolean bulk =
                path.toString().matches(".*/objects/\\p{XDigit}{2}")
                    && !root.relativize(path).toString().contains("refs/");
            // Some tools keep whole checkouts in there, whose yarn.lock is not a git lock.
            boolean checkout =
                !path.equals(root) && Files.exists(path.resolve(".git"), NOFOLLOW_LINKS);
            return bulk || checkout ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile() && isGitLock(root.relativize(file).toString())) {
              locks.add(new Lock(file, attributes, holders.of(file)));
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
  private static boolean isGitLock(String relative) {
    return relative.matches(
        "(modules/.+/)?(worktrees/[^/]+/)?(index|[A-Z_]*HEAD|AUTO_MERGE|config(\\.worktree)?|packed-refs|shallow|gc\\.(pid|log)|info/sparse-checkout|(refs|logs|objects|reftable)/.+)\\.lock");
  }
}
