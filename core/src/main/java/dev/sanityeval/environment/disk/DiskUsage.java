package dev.sanityeval.environment.disk;

/**
 * What a sandbox has written somewhere.
 *
 * @param largestName the name of its largest file, chosen by an agent; empty if there is none
 */
record DiskUsage(long bytes, long files, String largestName, long largestBytes) {
  static final DiskUsage NONE = new DiskUsage(0, 0, "", 0);

  /** What a file counts as at least, since an empty one takes an inode and a directory entry. */
  static final long MIN_FILE_BYTES = 4 << 10;

  static DiskUsage ofFile(String name, long bytes) {
    return new DiskUsage(Math.max(bytes, MIN_FILE_BYTES), 1, name, bytes);
  }

  static DiskUsage ofBytes(long bytes) {
    return new DiskUsage(bytes, 0, "", 0);
  }

  DiskUsage plus(DiskUsage other) {
    DiskUsage larger = other.largestBytes > largestBytes ? other : this;
    return new DiskUsage(
        bytes + other.bytes, files + other.files, larger.largestName, larger.largestBytes);
  }
}
