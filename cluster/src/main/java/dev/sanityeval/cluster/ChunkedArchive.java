package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * Sends files through a store as a tar.gz in chunks, identified by the hash of the list of chunks.
 * The same files give the same hash, and neither end holds more than one chunk in memory.
 */
final class ChunkedArchive {
  static final int CHUNK_BYTES = 4 << 20;

  /** Adds files to an archive. */
  interface Packing {
    void pack(ChunkedArchive archive) throws IOException;
  }

  private final TarArchiveOutputStream tar;

  private ChunkedArchive(OutputStream out) {
    tar = new TarArchiveOutputStream(out, UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  /**
   * @return its hash
   */
  static String send(ClusterStore store, Packing packing) throws IOException {
    ChunkWriter chunks = new ChunkWriter(store);
    GZIPOutputStream gzip = new GZIPOutputStream(chunks, 1 << 16);
    ChunkedArchive archive = new ChunkedArchive(gzip);
    packing.pack(archive);
    // Finish explicitly: close() would report a store failure as a disk error.
    archive.tar.finish();
    gzip.finish();
    archive.tar.close();
    chunks.send();
    return store.send(String.join("\n", chunks.hashes).getBytes(UTF_8));
  }

  void add(String path, FileData data) throws IOException {
    if (data.isLink()) {
      TarArchiveEntry entry = new TarArchiveEntry(path, TarArchiveEntry.LF_SYMLINK);
      entry.setLinkName(data.text());
      entry.setModTime(0);
      tar.putArchiveEntry(entry);
      tar.closeArchiveEntry();
      return;
    }
    begin(path, data.bytes().length, data.executable());
    tar.write(data.bytes());
    tar.closeArchiveEntry();
  }

  /**
   * Adds a file, or a folder with the regular files and folders below it.
   *
   * @param path its name in the archive
   */
  void add(String path, Path source) throws IOException {
    if (Files.isDirectory(source, NOFOLLOW_LINKS)) {
      begin(path + "/", 0, true);
      tar.closeArchiveEntry();
      for (Path child : FileOps.children(source)) {
        add(path + "/" + FileOps.name(child), child);
      }
    } else if (Files.isRegularFile(source)) {
      add(path, FileData.read(source));
    }
  }

  private void begin(String path, long size, boolean executable) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(path);
    entry.setSize(size);
    entry.setModTime(0);
    entry.setMode(executable ? 0755 : 0644);
    tar.putArchiveEntry(entry);
  }

  /** Makes only folders and regular files, replaces none, and stays in the folder. */
  static void unpack(ClusterStore store, String hash, Path folder) throws IOException {
    if (!unpackAllButLinks(store, hash, folder).isEmpty()) {
      throw store.failure("has a link where only files belong. Start a new run.");
    }
  }

  /** Also makes a task's symbolic links. They come last, so nothing is written through one. */
  static void unpackWithLinks(ClusterStore store, String hash, Path folder) throws IOException {
    for (Map.Entry<Path, String> link : unpackAllButLinks(store, hash, folder).entrySet()) {
      if (!FileData.staysInside(folder.relativize(link.getKey()).toString(), link.getValue())) {
        throw store.failure("has a link that leads out of its archive. Start a new run.");
      }
      Files.createSymbolicLink(link.getKey(), Path.of(link.getValue()));
    }
  }

  /** Returns each link's target, and makes the link's parent folder. */
  private static Map<Path, String> unpackAllButLinks(ClusterStore store, String hash, Path folder)
      throws IOException {
    Map<Path, String> links = new TreeMap<>();
    Iterator<String> hashes = new String(store.fetch(hash), UTF_8).lines().iterator();
    Iterator<InputStream> fetched =
        Iterators.transform(hashes, chunk -> new ByteArrayInputStream(store.fetch(chunk)));
    InputStream chunks = new SequenceInputStream(Iterators.asEnumeration(fetched));
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new GZIPInputStream(chunks, 1 << 16), UTF_8.name())) {
      for (TarArchiveEntry entry; (entry = tar.getNextEntry()) != null; ) {
        Path target = entry.resolveIn(folder);
        if (entry.isDirectory()) {
          Files.createDirectories(target);
        } else if (entry.isSymbolicLink()) {
          Files.createDirectories(requireNonNull(target.getParent()));
          links.put(target, entry.getLinkName());
        } else {
          Files.createDirectories(requireNonNull(target.getParent()));
          Files.copy(tar, target);
          if ((entry.getMode() & 0100) != 0) {
            Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwxr-xr-x"));
          }
        }
      }
    }
    return links;
  }

  private static final class ChunkWriter extends OutputStream {
    private final ClusterStore store;
    private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
    private final List<String> hashes = new ArrayList<>();

    ChunkWriter(ClusterStore store) {
      this.store = store;
    }

    @Override
    public void write(int one) {
      chunk.write(one);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      if (chunk.size() >= CHUNK_BYTES) {
        send();
      }
      chunk.write(bytes, offset, length);
    }

    void send() {
      hashes.add(store.send(chunk.toByteArray()));
      chunk.reset();
    }
  }
}
