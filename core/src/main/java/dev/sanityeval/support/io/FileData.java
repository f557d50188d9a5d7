package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of one regular file or, in a task's tree, the target of a link. */
public final class FileData {
  private final byte[] bytes;
  private final boolean executable;
  private final boolean link;
  private volatile @Nullable String hash;

  /** The array is not copied, so the caller must not change it afterwards. */
  public FileData(byte[] bytes, boolean executable) {
    this(bytes, executable, false);
  }

  private FileData(byte[] bytes, boolean executable, boolean link) {
    this.link = link;
    this.bytes = bytes;
    this.executable = executable;
  }

  public static FileData of(String text) {
    return new FileData(text.getBytes(UTF_8), false);
  }

  public static FileData link(String target) {
    return new FileData(Path.of(target).toString().getBytes(UTF_8), false, true);
  }

  /** Whether a link at this relative path stays inside its tree, wherever other links point. */
  public static boolean staysInside(String path, String target) {
    // A .. after a name would climb from wherever that name leads, which may be another link.
    List<String> names =
        Stream.of(target.split("/")).filter(name -> !name.matches("\\.?")).toList();
    int climbs = names.lastIndexOf("..") + 1;
    return !target.isEmpty()
        && !target.startsWith("/")
        && !target.contains("\0")
        && names.subList(0, climbs).stream().allMatch(".."::equals)
        && climbs < Path.of(path).getNameCount();
  }

  public static FileData read(Path file) throws IOException {
    boolean executable =
        file.getFileSystem().equals(FileSystems.getDefault())
            && Files.getPosixFilePermissions(file).contains(PosixFilePermission.OWNER_EXECUTE);
    return new FileData(Files.readAllBytes(file), executable);
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Of the bytes alone. It is computed once, since many trees may hold one file. */
  public String hash() {
    String known = hash;
    if (known == null) {
      known = Blake3.of(bytes);
      hash = known;
    }
    return known;
  }

  public String text() {
    return new String(bytes, UTF_8);
  }

  public boolean executable() {
    return executable;
  }

  public boolean isLink() {
    return link;
  }

  /** Whether it is of the same kind and content. */
  public boolean sameAs(FileData other) {
    return link == other.link
        && executable == other.executable
        && Arrays.equals(bytes, other.bytes);
  }

  public FileData with(byte[] otherBytes) {
    return new FileData(otherBytes, executable, link);
  }

  public void writeTo(Path file) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    writeInFolder(file);
  }

  void writeInFolder(Path file) throws IOException {
    if (link) {
      Files.createSymbolicLink(file, Path.of(text()));
      return;
    }
    Files.write(file, bytes);
    if (executable) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }
}
