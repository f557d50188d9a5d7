package dev.sanityeval.environment.disk;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.linux.FileStatus;
import dev.sanityeval.support.linux.FileSystemSpace;
import dev.sanityeval.support.linux.FolderWalker;
import dev.sanityeval.support.linux.ProcessFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Measures what one sandbox has written. It counts the files that changed since the start, so it
 * needs no walk of the tree beforehand.
 */
final class DiskMeter {
  /** Files get their times from a clock that lags by up to a tick of the kernel. */
  private static final Duration CLOCK_LAG = Duration.ofMillis(20);

  private static final long MIN_DISCARDED_BYTES = 1 << 20;

  private final DiskFootprint footprint;
  private final Path scratch;
  private final Instant started = Instant.now().minus(CLOCK_LAG);
  private final Map<Path, Long> deviceOfFolder = new HashMap<>();
  private final Map<Long, WatchedDisk> disks = new HashMap<>();
  private final Set<Path> sharedWithOthers = ConcurrentHashMap.newKeySet();
  private final Set<FileStatus.Id> seenBeingWritten = new HashSet<>();
  private final Optional<Long> layerDevice;
  private volatile boolean closed;

  /**
   * @param folders the host's files and folders that it can write
   * @param scratch the folders below this are the sandbox's own, and any other is the user's
   */
  DiskMeter(Collection<Path> folders, Path scratch, DiskFootprint footprint) {
    this.footprint = footprint;
    this.scratch = scratch;
    for (Path folder : folders) {
      if (folders.stream().noneMatch(other -> !other.equals(folder) && folder.startsWith(other))) {
        // A folder of ours may not exist yet, and may be deleted before this is closed.
        watch(isOwn(folder) ? scratch : folder)
            .ifPresent(device -> deviceOfFolder.put(folder, device));
      }
    }
    layerDevice = footprint.layerDisk().flatMap(this::watch);
  }

  private Optional<Long> watch(Path folder) {
    try {
      long device = FileStatus.of(folder).id().device();
      disks.computeIfAbsent(device, _ -> new WatchedDisk(folder));
      return Optional.of(device);
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private boolean isOwn(Path folder) {
    return folder.startsWith(scratch);
  }

  /** By device. */
  Map<Long, WatchedDisk> disks() {
    return disks;
  }

  /** In a folder that both can write, each is charged only for files that it was seen to write. */
  void noteFoldersSharedWith(DiskMeter other) {
    for (Path mine : deviceOfFolder.keySet()) {
      if (other.deviceOfFolder.keySet().stream()
          .anyMatch(theirs -> theirs.startsWith(mine) || mine.startsWith(theirs))) {
        sharedWithOthers.add(mine);
      }
    }
  }

  /** What its in-memory folders hold. Costs one system call for each. */
  long bytesInMemory() {
    return footprint.memoryFolders().stream()
        .map(FileSystemSpace::of)
        .mapToLong(use -> Math.max(use.usedBytes(), use.usedFiles() * DiskUsage.MIN_FILE_BYTES))
        .sum();
  }

  /**
   * Walks its folders. One thread at a time may call it.
   *
   * @param suspect whether there is cause to open folders that were made unreadable. That could
   *     disturb a test of permissions
   * @return by device
   */
  Map<Long, DiskUsage> measure(boolean suspect) {
    Map<Long, DiskUsage> usage = new HashMap<>();
    ProcessFiles held = ProcessFiles.of(footprint.processes());
    seenBeingWritten.addAll(held.beingWritten());
    deviceOfFolder.forEach(
        (folder, device) -> usage.merge(device, measure(folder, device, suspect), DiskUsage::plus));
    held.deleted()
        .forEach((id, file) -> {
          WatchedDisk disk = disks.get(id.device());
          if (disk != null) {
            long bytes = file.exact() ? file.bytes() : Math.min(file.bytes(), disk.netGrowth());
            usage.merge(id.device(), DiskUsage.ofFile(file.name(), bytes), DiskUsage::plus);
          }
        });
    layerDevice.ifPresent(
        device -> usage.merge(device, DiskUsage.ofBytes(footprint.layerBytes()), DiskUsage::plus));
    return usage;
  }

  private DiskUsage measure(Path folder, long device, boolean suspect) {
    Tally tally = new Tally(sharedWithOthers.contains(folder));
    boolean complete = FolderWalker.walk(folder, suspect, tally);
    WatchedDisk disk = disks.get(device);
    if (disk == null) {
      return tally.created;
    }
    // How large an older file was is unknown, but it has grown by no more than the disk has.
    long more = Math.min(tally.olderBytes, disk.netGrowth());
    if (suspect && !complete && isOwn(folder)) {
      more = Math.max(more, disk.netGrowth() - tally.created.bytes());
    }
    return tally.created.plus(DiskUsage.ofBytes(more));
  }

  private final class Tally implements FolderWalker.Visitor {
    private final boolean onlySeen;
    private final Set<FileStatus.Id> linked = new HashSet<>();
    private DiskUsage created = DiskUsage.NONE;
    private long olderBytes;

    Tally(boolean onlySeen) {
      this.onlySeen = onlySeen;
    }

    @Override
    public boolean visit(String name, FileStatus file) {
      if (file.changed().isAfter(started)
          && (!onlySeen || seenBeingWritten.contains(file.id()))
          && (file.isFolder() || file.links() == 1 || linked.add(file.id()))) {
        if (file.born().isAfter(started)) {
          created = created.plus(DiskUsage.ofFile(name, file.bytes()));
        } else if (isOwnWrite(file)) {
          olderBytes += file.bytes();
        }
      }
      return !closed;
    }

    /** A new link or owner changes a file too. A program can set mtime back, so size counts too. */
    private boolean isOwnWrite(FileStatus file) {
      return file.modified().isAfter(started) || file.bytes() >= MIN_DISCARDED_BYTES;
    }
  }

  /**
   * Empties those of its own folders that hold much. A small one may hold a refreshed login. Call
   * it only when no process is left.
   */
  void discard() throws IOException {
    for (Map.Entry<Path, Long> entry : deviceOfFolder.entrySet()) {
      Path folder = entry.getKey();
      if (isOwn(folder) && measure(folder, entry.getValue(), true).bytes() >= MIN_DISCARDED_BYTES) {
        FileOps.unlock(folder);
        List<Path> children = FileOps.children(folder);
        for (Path child : children) {
          FileOps.delete(child);
        }
      }
    }
  }

  /** Ends a walk that is under way. */
  void close() {
    closed = true;
  }
}
