package dev.sanityeval.eval.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.FullDiskRetry;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The write-ahead record of a try: the journal entry that stands if the try is cut off now.
 *
 * <p>The file has two slots of equal size, which are allocated by the first write and overwritten
 * from then on, so a disk that fills up later does not fail a write. A slot holds one line: a hash,
 * a space and the JSON. No write touches the slot that was synced last, so a power cut leaves one
 * of them whole.
 */
final class OpenTryFile {
  /** Room for the entry to grow by the most models that a ledger lists, with the longest names. */
  private static final int SPARE_BYTES = 64 << 10;

  /**
   * @param number which try of its trial this is, from 1
   * @param sequence tells the newer slot from the older
   */
  record Content(int formatVersion, long number, long sequence, JournalEntry entry) {}

  private final Path file;
  private final long number;
  private long sequence;
  private int slotBytes;
  private int slot;
  private boolean linked;

  OpenTryFile(Path file, long number) {
    this.file = file;
    this.number = number;
  }

  /**
   * @param sync whether it must also survive a power cut, and not only the end of this process
   */
  void write(JournalEntry entry, boolean sync) throws IOException {
    String json = Json.compact(new Content(Json.FORMAT_VERSION, number, ++sequence, entry));
    byte[] line = (Blake3.of(json) + " " + json + "\n").getBytes(UTF_8);
    Path folder = requireNonNull(file.getParent());
    if (slotBytes == 0) {
      FullDiskRetry.of(() -> Files.createDirectories(folder));
      FullDiskRetry.of(() -> Files.write(file, new byte[2 * (line.length + SPARE_BYTES)]));
      slotBytes = line.length + SPARE_BYTES;
    }
    if (line.length > slotBytes) {
      throw new IOException(file + ": the ledger is over the limit of " + slotBytes + " bytes");
    }
    // Unlike a FileChannel, this completes the write on a thread that was interrupted.
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek((long) slot * slotBytes);
      out.write(line);
      if (sync) {
        out.getFD().sync();
        slot = 1 - slot;
      }
    }
    if (sync && !linked) {
      DurableFiles.sync(folder);
      DurableFiles.sync(requireNonNull(folder.getParent()));
      linked = true;
    }
  }

  void delete() throws IOException {
    if (sequence > 0) {
      Files.deleteIfExists(file);
    }
  }

  /** Empty if the first write did not finish, in which case no request was sent. */
  static Optional<Content> read(Path file) throws IOException {
    byte[] bytes = RunStore.readBytes(file).orElse(new byte[0]);
    int half = bytes.length / 2;
    return Stream.of(0, half)
        .flatMap(start -> parse(file, new String(bytes, start, half, UTF_8)).stream())
        .max(Comparator.comparingLong(Content::sequence));
  }

  private static Optional<Content> parse(Path file, String slot) {
    String[] parts = slot.substring(0, Math.max(0, slot.indexOf('\n'))).split(" ", 2);
    if (parts.length < 2 || !Blake3.of(parts[1]).equals(parts[0])) {
      return Optional.empty();
    }
    byte[] json = parts[1].getBytes(UTF_8);
    return Optional.of(RunStore.parse(OpenTries.FOLDER, file.toString(), json, Content.class));
  }
}
