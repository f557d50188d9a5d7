package dev.sanityeval.eval.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.FullDiskRetry;
import dev.sanityeval.support.io.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * journal.jsonl, the only record of results: one line for each finished trial, on the disk before
 * the trial is reported. Its lock keeps a second process out of the run.
 */
public final class Journal implements AutoCloseable {
  public static final String FILE = "journal.jsonl";

  private final FileChannel channel;
  private final List<JournalEntry> entries;
  private long size;

  private Journal(FileChannel channel, List<JournalEntry> entries, long size) {
    this.channel = channel;
    this.entries = entries;
    this.size = size;
  }

  /**
   * Opens a journal for writing, and drops a last line that a crash cut short.
   *
   * @throws InputException if another process has it, or a whole line of it is damaged
   */
  static Journal open(Path file) throws IOException {
    FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    try {
      if (!tryLock(channel, false)) {
        throw new InputException(
            file.getParent()
                + ": another sanity process is running this run. Wait for it, or stop it.");
      }
      List<JournalEntry> entries = new ArrayList<>();
      long size = read(Channels.newInputStream(channel), file, entries);
      channel.truncate(size);
      return new Journal(channel, entries, size);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /**
   * Whether a process is running the run. Never call it on a journal that this process holds:
   * closing the channel would release the lock.
   */
  public static boolean isInUse(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return !tryLock(channel, true);
    }
  }

  private static boolean tryLock(FileChannel channel, boolean shared) throws IOException {
    try {
      return channel.tryLock(0, Long.MAX_VALUE, shared) != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }

  /** The whole lines of a journal, which may be in use. */
  static List<JournalEntry> read(Path file) throws IOException {
    List<JournalEntry> entries = new ArrayList<>();
    try (InputStream in = Files.newInputStream(file)) {
      read(in, file, entries);
    }
    return entries;
  }

  /**
   * @return the length of the whole lines
   */
  private static long read(InputStream source, Path file, List<JournalEntry> entries)
      throws IOException {
    InputStream in = new BufferedInputStream(source);
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    long whole = 0;
    for (int next; (next = in.read()) >= 0; ) {
      line.write(next);
      if (next == '\n') {
        String where = file + ":" + (entries.size() + 1);
        entries.add(RunStore.parse(FILE, where, line.toByteArray(), JournalEntry.class));
        whole += line.size();
        line.reset();
      }
    }
    return whole;
  }

  /** Adds the entries in one write. If it throws, the journal is as it was. */
  synchronized void append(List<JournalEntry> more) throws IOException {
    if (more.isEmpty()) {
      return;
    }
    String lines = more.stream().map(entry -> Json.compact(entry) + "\n").collect(joining());
    ByteBuffer line = ByteBuffer.wrap(lines.getBytes(UTF_8));
    try {
      while (line.hasRemaining()) {
        FullDiskRetry.of(() -> channel.write(line, size + line.position()));
      }
      channel.force(false);
    } catch (IOException e) {
      channel.truncate(size);
      throw e;
    }
    size += line.limit();
    entries.addAll(more);
  }

  synchronized List<JournalEntry> entries() {
    return List.copyOf(entries);
  }

  /** Read through the open channel, because closing any other would free the lock. */
  synchronized String hash() throws IOException {
    return Blake3.of(Channels.newInputStream(channel.position(0)));
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
