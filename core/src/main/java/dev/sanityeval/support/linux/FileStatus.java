package dev.sanityeval.support.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;

/**
 * What {@code statx} says of a file. Java gives only a file's length, which is far more than a
 * sparse file takes, and far less than {@code fallocate} can reserve.
 *
 * @param bytes the space that it takes
 * @param born the time of its last change, where the file system keeps no time of birth
 * @param changed its ctime, which no program can set
 */
public record FileStatus(
    Id id, int mode, int links, long bytes, Instant born, Instant changed, Instant modified) {
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_NO_AUTOMOUNT = 0x800;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int STATX_BTIME = 0x800;

  /** Tells a file from all others on the machine. */
  public record Id(long device, long inode) {
    static Id of(long major, long minor, long inode) {
      return new Id(major << 32 | minor, inode);
    }
  }

  /** Follows links. */
  public static FileStatus of(Path file) throws IOException {
    return Libc.AVAILABLE ? statx(Libc.AT_FDCWD, file, 0) : byLength(file);
  }

  /** An entry of an open folder. Follows no link. */
  static FileStatus at(int folder, Object name) throws IOException {
    return statx(folder, name, AT_SYMLINK_NOFOLLOW);
  }

  private static FileStatus statx(int folder, Object name, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statx = arena.allocate(256, 8);
      int wanted = STATX_BASIC_STATS | STATX_BTIME;
      Libc.call(Libc.Call.STATX, folder, name, flags | AT_NO_AUTOMOUNT, wanted, statx);
      // The offsets are those of struct statx, which is the same on every architecture.
      return new FileStatus(
          Id.of(statx.get(JAVA_INT, 136), statx.get(JAVA_INT, 140), statx.get(JAVA_LONG, 32)),
          Short.toUnsignedInt(statx.get(JAVA_SHORT, 28)),
          statx.get(JAVA_INT, 16),
          statx.get(JAVA_LONG, 48) * 512,
          time(statx, (statx.get(JAVA_INT, 0) & STATX_BTIME) == 0 ? 96 : 80),
          time(statx, 96),
          time(statx, 112));
    }
  }

  private static Instant time(MemorySegment statx, int offset) {
    long seconds = Math.clamp(statx.get(JAVA_LONG, offset), 0, Instant.MAX.getEpochSecond() - 1);
    return Instant.ofEpochSecond(seconds, statx.get(JAVA_INT, offset + 8));
  }

  /** For other systems than Linux. */
  static FileStatus byLength(Path file, LinkOption... options) throws IOException {
    Map<String, Object> all = Files.readAttributes(file, "unix:*", options);
    return new FileStatus(
        new Id(number(all, "dev"), number(all, "ino")),
        (int) number(all, "mode"),
        (int) number(all, "nlink"),
        number(all, "size"),
        time(all, "creationTime"),
        time(all, "ctime"),
        time(all, "lastModifiedTime"));
  }

  private static long number(Map<String, Object> attributes, String name) {
    return ((Number) Objects.requireNonNull(attributes.get(name))).longValue();
  }

  private static Instant time(Map<String, Object> attributes, String name) {
    return ((FileTime) Objects.requireNonNull(attributes.get(name))).toInstant();
  }

  public boolean isFolder() {
    return (mode & 0170000) == 0040000;
  }

  boolean isRegular() {
    return (mode & 0170000) == 0100000;
  }
}
