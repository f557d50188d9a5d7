package dev.sanityeval.environment.disk;

import dev.sanityeval.support.linux.FileSystemSpace;
import java.nio.file.Path;

/** A file system that one sandbox writes to, and how it has filled since the sandbox started. */
final class WatchedDisk {
  private static final long MAX_RESERVE_BYTES = 1L << 30;
  private static final long MAX_RESERVE_FILES = 50_000;

  /** A small disk keeps this part of what was free. */
  private static final int RESERVE_DIVISOR = 8;

  private final Path folder;
  private final FileSystemSpace atStart;
  private FileSystemSpace last;
  private long growth;

  WatchedDisk(Path folder) {
    this.folder = folder;
    atStart = FileSystemSpace.of(folder);
    last = atStart;
  }

  /** Costs one system call. */
  synchronized FileSystemSpace sample() {
    FileSystemSpace now = FileSystemSpace.of(folder);
    growth += Math.max(0, now.usedBytes() - last.usedBytes());
    growth += Math.max(0, now.usedFiles() - last.usedFiles()) * DiskUsage.MIN_FILE_BYTES;
    last = now;
    return now;
  }

  /**
   * The sum of all increases from one sample to the next, whoever caused them. The sandbox has
   * written no more, unless something else deleted as much between the same two samples.
   */
  synchronized long growth() {
    return growth;
  }

  /** How much fuller it is than at the start. */
  synchronized long netGrowth() {
    return Math.max(0, last.usedBytes() - atStart.usedBytes());
  }

  FileSystemSpace atStart() {
    return atStart;
  }

  /** Whether less is free than is kept for other trials and for the results. */
  boolean isLow(FileSystemSpace now) {
    return now.freeBytes() < reserveBytes() || isLowOnFiles(now);
  }

  boolean isLowOnFiles(FileSystemSpace now) {
    return now.freeFiles() < reserveFiles();
  }

  /** Whether most of the reserve is gone too, so that an ordinary write may have failed. */
  boolean isNearlyFull(FileSystemSpace now) {
    return now.freeBytes() <= reserveBytes() / 4 || now.freeFiles() <= reserveFiles() / 4;
  }

  private long reserveBytes() {
    return Math.min(MAX_RESERVE_BYTES, atStart.freeBytes() / RESERVE_DIVISOR);
  }

  private long reserveFiles() {
    return Math.min(MAX_RESERVE_FILES, atStart.freeFiles() / RESERVE_DIVISOR);
  }
}
