package dev.sanityeval.support.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.linux.Libc.Descriptor;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that some processes hold. A process is given as its folder in a /proc. One that ends
 * meanwhile, or cannot be inspected, holds nothing.
 *
 * @param deleted those with no name left, open or mapped. A memfd is one, and so is shared memory
 * @param beingWritten those with a name that are open for writing
 */
public record ProcessFiles(Map<FileStatus.Id, Deleted> deleted, Set<FileStatus.Id> beingWritten) {
  private static final Pattern DELETED_MAPPING =
      Pattern.compile(
          "0*(\\p{XDigit}+)-0*(\\p{XDigit}+) \\S+ \\S+ (\\p{XDigit}+):(\\p{XDigit}+) (\\d{1,18})"
              + " +(.*) \\(deleted\\)");

  /**
   * @param exact false if the bytes are only the length of its mappings. Only root can ask more of
   *     a file that is mapped and no longer open
   */
  public record Deleted(String name, long bytes, boolean exact) {}

  public static ProcessFiles of(List<Path> processes) {
    ProcessFiles files = new ProcessFiles(new HashMap<>(), new HashSet<>());
    processes.forEach(files::addOpen);
    processes.forEach(files::addMapped);
    return files;
  }

  private void addOpen(Path process) {
    for (Path descriptor : numbered(process.resolve("fd"))) {
      try {
        FileStatus status = FileStatus.of(descriptor);
        if (status.isRegular() && status.links() == 0) {
          String name = Files.readSymbolicLink(descriptor).toString();
          deleted.put(status.id(), new Deleted(name, status.bytes(), true));
        } else if (status.isRegular()
            && Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS)
                .contains(PosixFilePermission.OWNER_WRITE)) {
          beingWritten.add(status.id());
        }
      } catch (IOException _) {
        // It was closed meanwhile.
      }
    }
  }

  private void addMapped(Path process) {
    Map<FileStatus.Id, Deleted> mapped = new HashMap<>();
    for (String line : read(process, "maps").lines().filter(l -> l.endsWith(")")).toList()) {
      Matcher mapping = DELETED_MAPPING.matcher(line);
      if (mapping.matches()) {
        long inode = Long.parseLong(mapping.group(5));
        mapped.merge(
            FileStatus.Id.of(hex(mapping, 3), hex(mapping, 4), inode),
            measure(process, mapping),
            (a, b) -> a.exact() ? a : new Deleted(a.name(), a.bytes() + b.bytes(), false));
      }
    }
    mapped.forEach(deleted::putIfAbsent);
  }

  private static Deleted measure(Path process, Matcher mapping) {
    Path link = process.resolve("map_files", mapping.group(1) + "-" + mapping.group(2));
    try {
      return new Deleted(mapping.group(6), FileStatus.of(link).bytes(), true);
    } catch (IOException _) {
      return new Deleted(mapping.group(6), hex(mapping, 2) - hex(mapping, 1), false);
    }
  }

  private static long hex(Matcher mapping, int group) {
    return Long.parseUnsignedLong(mapping.group(group), 16);
  }

  /** The entries that are named by a number, such as the processes in a /proc. */
  public static List<Path> numbered(Path folder) {
    String[] names = folder.toFile().list((_, name) -> Character.isDigit(name.charAt(0)));
    List<Path> entries = new ArrayList<>();
    for (int i = 0; names != null && i < names.length; i++) {
      entries.add(folder.resolve(names[i]));
    }
    return entries;
  }

  /** A file of a process's folder; empty if the process is gone. */
  public static String read(Path process, String name) {
    try {
      return new String(Files.readAllBytes(process.resolve(name)), UTF_8);
    } catch (IOException _) {
      return "";
    }
  }

  /**
   * Reads a file through the very descriptor that a process has on it. Some files in /proc show the
   * namespace of whoever opened them.
   *
   * @throws IOException before Linux 5.6, or if the process may not be traced
   */
  public static String readDescriptor(long pid, int number) throws IOException {
    try (Descriptor process = new Descriptor(Libc.call(Libc.Call.PIDFD_OPEN, pid));
        Descriptor file =
            new Descriptor(Libc.call(Libc.Call.PIDFD_GETFD, process.number(), number));
        Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(8 << 10);
      StringBuilder text = new StringBuilder();
      while (true) {
        int length =
            Libc.call(Libc.Call.PREAD, file.number(), buffer, buffer.byteSize(), text.length());
        if (length == 0) {
          return text.toString();
        }
        text.append(
            new String(buffer.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE), ISO_8859_1));
      }
    }
  }
}
