package dev.sanityeval.support.linux;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.linux.Libc.Descriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;

/**
 * Visits a tree that untrusted processes are changing. It goes from descriptor to descriptor, so it
 * follows no link, and neither a long path nor a name that is not text hides anything.
 */
public final class FolderWalker {
  private static final int MAX_DEPTH = 1000;
  private static final int BUFFER_BYTES = 8 << 10;

  /** Takes each file and folder. */
  public interface Visitor {
    /** Returns whether the walk goes on. */
    boolean visit(String name, FileStatus status);
  }

  private final boolean unlocks;
  private final Visitor visitor;
  private boolean complete = true;
  private boolean ended;

  private FolderWalker(boolean unlocks, Visitor visitor) {
    this.unlocks = unlocks;
    this.visitor = visitor;
  }

  /**
   * @param unlocks whether a folder that its owner cannot read is made readable meanwhile
   * @return false if a folder was left out, as unreadable or too deep
   */
  public static boolean walk(Path root, boolean unlocks, Visitor visitor) {
    FolderWalker walker = new FolderWalker(unlocks, visitor);
    if (Libc.AVAILABLE) {
      walker.visit(Libc.AT_FDCWD, root, String.valueOf(root.getFileName()), 0);
    } else {
      walker.visitByPaths(root);
    }
    return walker.complete;
  }

  private void visit(int parent, Object entry, String name, int depth) {
    try {
      FileStatus status = FileStatus.at(parent, entry);
      ended = !visitor.visit(name, status);
      if (status.isFolder() && depth == MAX_DEPTH) {
        complete = false;
      } else if (status.isFolder()) {
        int flags = Libc.O_PATH | Libc.O_DIRECTORY | Libc.O_NOFOLLOW;
        try (Descriptor folder = Descriptor.open(parent, entry, flags)) {
          enter(folder, status.mode() & 07777, depth);
        }
      }
    } catch (IOException e) {
      // Any other error means that the entry is gone, or has been replaced.
      complete &= !isDenied(e);
    }
  }

  private void enter(Descriptor folder, int mode, int depth) throws IOException {
    try {
      list(folder, depth);
    } catch (IOException e) {
      if (!unlocks || !isDenied(e)) {
        throw e;
      }
      String path = "/proc/self/fd/" + folder.number();
      Libc.call(Libc.Call.FCHMODAT, Libc.AT_FDCWD, path, mode | 0500);
      try {
        list(folder, depth);
      } finally {
        Libc.call(Libc.Call.FCHMODAT, Libc.AT_FDCWD, path, mode);
      }
    }
  }

  private void list(Descriptor folder, int depth) throws IOException {
    try (Descriptor open = Descriptor.open(folder.number(), ".", Libc.O_DIRECTORY);
        Arena arena = Arena.ofConfined()) {
      MemorySegment entries = arena.allocate(BUFFER_BYTES, 8);
      while (!ended) {
        int length = Libc.call(Libc.Call.GETDENTS, open.number(), entries, BUFFER_BYTES);
        if (length == 0) {
          return;
        }
        // struct linux_dirent64 has its own length at 16, and the name at 19.
        for (int at = 0; at < length && !ended; at += entries.get(JAVA_SHORT, at + 16L)) {
          MemorySegment entry = entries.asSlice(at + 19L);
          String name = entry.getString(0);
          if (!name.equals(".") && !name.equals("..")) {
            visit(open.number(), entry, name, depth + 1);
          }
        }
      }
    }
  }

  private static boolean isDenied(IOException e) {
    return e instanceof Libc.CallFailedException failed && failed.errno == Libc.EACCES;
  }

  /** For other systems than Linux. */
  private void visitByPaths(Path root) {
    try (Stream<Path> all = Files.walk(root)) {
      for (Iterator<Path> paths = all.iterator(); !ended && paths.hasNext(); ) {
        Path path = paths.next();
        String name = String.valueOf(path.getFileName());
        ended = !visitor.visit(name, FileStatus.byLength(path, NOFOLLOW_LINKS));
      }
    } catch (IOException | UncheckedIOException _) {
      // The tree changed meanwhile. The next walk sees the rest.
    }
  }
}
