package dev.sanityeval.environment.disk;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.support.linux.FileSystemSpace;
import dev.sanityeval.support.process.Ticker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The disk accounts of all sandboxes of one command. Limits together may exceed the free space, so
 * when a disk runs low it stops the sandbox that wrote most.
 */
public final class DiskQuotas {
  /**
   * The lowest {@code sandbox.disk}. A disk with no room for this much is not the agent's fault.
   */
  private static final long MIN_BLAMED_BYTES = 16 << 20;

  /** Some file systems report the space of deleted files late. */
  private static final Duration RELEASE_TIME = Duration.ofSeconds(2);

  /** A shorter shortage excuses nothing, since a sandbox can cause one between two walks. */
  private static final Duration MIN_SHORTAGE = Duration.ofMillis(250);

  private static final Duration SHORTAGE_PERIOD = Duration.ofMillis(10);

  /**
   * Why a sandbox was stopped.
   *
   * @param why completes a sentence whose subject is the agent
   * @param trial the thread that ran the sandbox's first command
   */
  public record Stop(ExitStatus.Reason reason, String why, Thread trial) {}

  private record Writer(DiskAccount account, WatchedDisk disk, DiskUsage usage) {}

  /**
   * A disk that is low, and the running sandbox that wrote most there.
   *
   * @param byFiles whether it is low on inodes, in which the share is then given
   * @param share the most that one sandbox can take and not be blamed
   */
  private record LowDisk(FileSystemSpace space, Writer most, boolean byFiles, long share) {
    boolean exceedsShare(long bytes, long files) {
      return bytes >= MIN_BLAMED_BYTES && (byFiles ? files : bytes) > share;
    }

    boolean isFilledByMost() {
      return exceedsShare(most.usage().bytes(), most.usage().files());
    }

    String written() {
      return DiskAccount.size(most.usage().bytes()) + DiskAccount.largest(most.usage());
    }
  }

  private final Path scratch;
  private final Set<DiskAccount> accounts = ConcurrentHashMap.newKeySet();
  private final Map<Path, Stop> stops = new ConcurrentHashMap<>();
  private final AtomicLong shortages = new AtomicLong();
  private volatile long released = Ticker.SYSTEM.nanos() - RELEASE_TIME.toNanos();
  private long shortageSeen = Ticker.SYSTEM.nanos() - MIN_SHORTAGE.toNanos();

  /**
   * @param scratch the folder below which a stopped sandbox's files may be deleted
   */
  public DiskQuotas(Path scratch) {
    this.scratch = scratch;
  }

  /**
   * Counts from now on what is written.
   *
   * @param folders the host's files and folders that the sandbox can write, its workspace too
   */
  public DiskAccount open(
      Path workspace, Collection<Path> folders, DiskFootprint footprint, long limit) {
    DiskMeter meter = new DiskMeter(folders, scratch, footprint);
    DiskAccount account = new DiskAccount(this, workspace, meter, footprint, limit);
    accounts.add(account);
    for (DiskAccount other : accounts) {
      if (!other.equals(account)) {
        meter.noteFoldersSharedWith(other.meter());
        other.meter().noteFoldersSharedWith(meter);
      }
    }
    account.startWatching();
    return account;
  }

  /** Why the sandbox of a workspace was stopped, if it was. Its files may then be gone. */
  public synchronized Optional<Stop> stopIn(Path workspace) {
    return Optional.ofNullable(stops.get(workspace));
  }

  /** How many sandboxes that this thread has run were stopped for what they wrote. */
  public synchronized long breachesOfThisThread() {
    return stops.values().stream()
        .filter(stop -> stop.reason() == ExitStatus.Reason.DISK_LIMIT)
        .filter(stop -> stop.trial().equals(Thread.currentThread()))
        .count();
  }

  /** A number that rises whenever a disk is found so full that a write may have failed. */
  public long shortages() {
    accounts.forEach(this::checkFreeSpace);
    return shortages.get();
  }

  void checkFreeSpace(DiskAccount account) {
    account
        .meter()
        .disks()
        .forEach((device, disk) -> {
          if (disk.isLow(disk.sample())) {
            relieve(device, disk);
          }
        });
  }

  private synchronized void relieve(long device, WatchedDisk disk) {
    LowDisk low = survey(device, disk);
    if (low != null && !low.isFilledByMost()) {
      low = staysNearlyFull(disk) ? survey(device, disk) : null;
    }
    if (low == null) {
      return;
    }
    if (low.isFilledByMost()) {
      String why = "filled the disk: it wrote " + low.written();
      low.most().account().stop(ExitStatus.Reason.DISK_LIMIT, why);
      return;
    }
    recordShortage();
    if (Ticker.SYSTEM.nanos() - released >= RELEASE_TIME.toNanos()) {
      stopTrial(low, disk);
    }
  }

  private boolean staysNearlyFull(WatchedDisk disk) {
    long started = Ticker.SYSTEM.nanos();
    // Every sandbox asks while a shortage lasts, and one wait is enough for all.
    boolean goesOn = started - shortageSeen < MIN_SHORTAGE.toNanos();
    while (disk.isNearlyFull(disk.sample())) {
      if (goesOn || Ticker.SYSTEM.since(started).compareTo(MIN_SHORTAGE) >= 0) {
        shortageSeen = Ticker.SYSTEM.nanos();
        return true;
      }
      LockSupport.parkNanos(SHORTAGE_PERIOD.toNanos());
    }
    return false;
  }

  /** A walk can miss a file, so the trial is blamed after all if its end frees the disk. */
  private void stopTrial(LowDisk low, WatchedDisk disk) {
    Thread trial = low.most().account().trial();
    List<DiskAccount> sandboxes =
        accounts.stream().filter(one -> one.isRunning() && one.trial().equals(trial)).toList();
    String why = "was stopped because the disk was nearly full, when it had written ";
    sandboxes.forEach(one -> one.stop(ExitStatus.Reason.HOST_OUT_OF_DISK, why + low.written()));
    FileSystemSpace after = disk.sample();
    long files = after.freeFiles() - low.space().freeFiles();
    long bytes =
        Math.max(after.freeBytes() - low.space().freeBytes(), files * DiskUsage.MIN_FILE_BYTES);
    if (low.exceedsShare(bytes, files)) {
      String blame = "filled the disk: stopping it freed " + DiskAccount.size(bytes);
      sandboxes.forEach(
          one -> recordStop(one.workspace(), new Stop(ExitStatus.Reason.DISK_LIMIT, blame, trial)));
    }
  }

  /** Null if the disk is no longer low, or no sandbox is running there. */
  private @Nullable LowDisk survey(long device, WatchedDisk disk) {
    List<Writer> writers =
        accounts.stream()
            .filter(account -> account.meter().disks().containsKey(device))
            .map(account ->
                new Writer(
                    account,
                    requireNonNull(account.meter().disks().get(device)),
                    account.measureOn(device)))
            .toList();
    FileSystemSpace now = disk.sample();
    if (!disk.isLow(now)) {
      return null;
    }
    boolean byFiles = disk.isLowOnFiles(now);
    ToLongFunction<Writer> taken =
        writer -> byFiles ? writer.usage().files() : writer.usage().bytes();
    ToLongFunction<FileSystemSpace> free =
        byFiles ? FileSystemSpace::freeFiles : FileSystemSpace::freeBytes;
    Writer most =
        writers.stream()
            .filter(writer -> writer.account().isRunning())
            .max(comparingLong(taken))
            .orElse(null);
    if (most == null) {
      return null;
    }
    // A sandbox that started on a disk which another had nearly filled is not judged by that.
    long room =
        Math.max(
            free.applyAsLong(most.disk().atStart()),
            free.applyAsLong(now) + writers.stream().mapToLong(taken).sum());
    return new LowDisk(now, most, byFiles, room / (writers.size() + 1));
  }

  void recordStop(Path workspace, Stop stop) {
    stops.put(workspace, stop);
  }

  void recordRelease() {
    released = Ticker.SYSTEM.nanos();
  }

  void recordShortage() {
    shortages.incrementAndGet();
  }

  void remove(DiskAccount account) {
    accounts.remove(account);
  }
}
