package dev.sanityeval.support.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/**
 * How full a file system is, in bytes and in files (inodes). What it does not limit is free without
 * end.
 *
 * @param freeBytes for an ordinary user
 */
public record FileSystemSpace(long usedBytes, long freeBytes, long usedFiles, long freeFiles) {
  private static final long UNLIMITED = 1L << 60;
  private static final FileSystemSpace UNKNOWN = new FileSystemSpace(0, UNLIMITED, 0, UNLIMITED);

  /**
   * Unlike {@code Files.getFileStore}, it does not resolve a link in /proc to a path of the host. A
   * path that is gone uses nothing.
   */
  public static FileSystemSpace of(Path path) {
    if (!Libc.AVAILABLE) {
      File file = path.toFile();
      long total = file.getTotalSpace();
      return total == 0
          ? UNKNOWN
          : new FileSystemSpace(total - file.getFreeSpace(), file.getUsableSpace(), 0, UNLIMITED);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statfs = arena.allocate(128, 8);
      Libc.call(Libc.Call.STATFS, path, statfs);
      long blockSize = statfs.get(JAVA_LONG, 8);
      long blocks = statfs.get(JAVA_LONG, 16);
      long files = statfs.get(JAVA_LONG, 40);
      long freeFiles = statfs.get(JAVA_LONG, 48);
      return new FileSystemSpace(
          (blocks - statfs.get(JAVA_LONG, 24)) * blockSize,
          blocks <= 0 ? UNLIMITED : statfs.get(JAVA_LONG, 32) * blockSize,
          files <= 0 ? 0 : files - freeFiles,
          files <= 0 ? UNLIMITED : freeFiles);
    } catch (IOException _) {
      return UNKNOWN;
    }
  }
}
