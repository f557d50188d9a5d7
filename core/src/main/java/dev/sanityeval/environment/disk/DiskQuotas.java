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
import java.util.function.ToLongFunction;

/**
 * The disk accounts of all sandboxes of one command. Limits together may exceed the free space, so
 * when a disk runs low it stops the sandbox that wrote most.
 */
public final class DiskQuotas {
  /** Stopping a sandbox that wrote less would not help. */
  static final long MIN_STOPPED_BYTES = 1 << 20;

  /**
   * The lowest {@code sandbox.disk}. A disk with no room for this much is not the agent's fault.
   */
  private static final long MIN_BLAMED_BYTES = 16 << 20;

  /** Some file systems report the space of deleted files late. */
  private static final Duration RELEASE_TIME = Duration.ofSeconds(2);

  /**
   * Why a sandbox was stopped.
   *
   * @param why completes a sentence whose subject is the agent
   */
  public record Stop(ExitStatus.Reason reason, String why) {}

  private record Writer(DiskAccount account, WatchedDisk disk, DiskUsage usage) {}

  private final Path scratch;
  private final Set<DiskAccount> accounts = ConcurrentHashMap.newKeySet();
  private final Map<Path, Stop> stops = new ConcurrentHashMap<>();
  private final AtomicLong shortages = new AtomicLong();
  private volatile long released = Ticker.SYSTEM.nanos() - RELEASE_TIME.toNanos();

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
  public Optional<Stop> stopIn(Path workspace) {
    return Optional.ofNullable(stops.get(workspace));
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
      return;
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
      return;
    }
    // A sandbox that started on a disk which another had nearly filled is not judged by that.
    long room =
        Math.max(
            free.applyAsLong(most.disk().atStart()),
            free.applyAsLong(now) + writers.stream().mapToLong(taken).sum());
    DiskUsage usage = most.usage();
    String what = DiskAccount.size(usage.bytes()) + DiskAccount.largest(usage);
    if (usage.bytes() >= MIN_BLAMED_BYTES
        && taken.applyAsLong(most) > room / (writers.size() + 1)) {
      most.account().stop(ExitStatus.Reason.DISK_LIMIT, "filled the disk: it wrote " + what);
    } else if (disk.isNearlyFull(now)) {
      recordShortage();
      if (usage.bytes() >= MIN_STOPPED_BYTES
          && Ticker.SYSTEM.nanos() - released >= RELEASE_TIME.toNanos()) {
        most.account()
            .stop(
                ExitStatus.Reason.HOST_OUT_OF_DISK,
                "was stopped because the disk was nearly full, when it had written " + what);
      }
    }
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
