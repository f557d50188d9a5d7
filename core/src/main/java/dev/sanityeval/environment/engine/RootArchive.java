package dev.sanityeval.environment.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** A root file system as a tar stream. All of it belongs to root, and anyone may read it. */
public final class RootArchive {
  private static final int FOLDER = 040755;
  private static final int PROGRAM = 0100755;
  private static final int FILE = 0100644;

  private final TarArchiveOutputStream tar;
  private final Set<String> folders = new HashSet<>();
  private final Map<Object, String> firstNames = new HashMap<>();

  public RootArchive(OutputStream out) {
    tar = new TarArchiveOutputStream(out, UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setAddPaxHeadersForNonAsciiNames(true);
  }

  /**
   * Adds a folder of the host at an absolute path.
   *
   * @param leftOut asked with paths relative to the source
   */
  public void tree(Path source, String target, Predicate<Path> leftOut) throws IOException {
    add(source, source, target, leftOut);
  }

  private void add(Path root, Path path, String target, Predicate<Path> leftOut)
      throws IOException {
    PosixFileAttributes attributes =
        Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
    if (attributes.isSymbolicLink()) {
      link(target, Files.readSymbolicLink(path).toString());
    } else if (attributes.isDirectory()) {
      folder(target, FOLDER);
      for (Path child : FileOps.children(path)) {
        if (!leftOut.test(root.relativize(child))) {
          add(root, child, target + "/" + FileOps.name(child), leftOut);
        }
      }
    } else if (attributes.isRegularFile()) {
      file(path, target, attributes);
    }
  }

  private void file(Path path, String target, PosixFileAttributes attributes) throws IOException {
    String first = firstNames.putIfAbsent(attributes.fileKey(), target);
    TarArchiveEntry entry =
        entry(target, first == null ? TarConstants.LF_NORMAL : TarConstants.LF_LINK);
    entry.setMode(
        attributes.permissions().contains(PosixFilePermission.OWNER_EXECUTE) ? PROGRAM : FILE);
    if (first == null) {
      entry.setSize(attributes.size());
      tar.putArchiveEntry(entry);
      Files.copy(path, tar);
    } else {
      entry.setLinkName(first.substring(1));
      tar.putArchiveEntry(entry);
    }
    tar.closeArchiveEntry();
  }

  public void link(String path, String content) throws IOException {
    TarArchiveEntry entry = entry(path, TarConstants.LF_SYMLINK);
    entry.setLinkName(content);
    tar.putArchiveEntry(entry);
    tar.closeArchiveEntry();
  }

  public void folder(String path, int mode) throws IOException {
    if (!path.isEmpty() && folders.add(path)) {
      TarArchiveEntry entry = entry(path, TarConstants.LF_DIR);
      entry.setMode(mode);
      tar.putArchiveEntry(entry);
      tar.closeArchiveEntry();
    }
  }

  private TarArchiveEntry entry(String path, byte type) throws IOException {
    folder(path.substring(0, path.lastIndexOf('/')), FOLDER);
    TarArchiveEntry entry =
        new TarArchiveEntry(path.substring(1) + (type == TarConstants.LF_DIR ? "/" : ""), type);
    entry.setModTime(1000);
    return entry;
  }

  public void finish() throws IOException {
    tar.finish();
  }
}
