package dev.sanityeval.eval.store;

import dev.sanityeval.domain.trial.JournalEntry;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try of a trial, from its start until the journal has it. If it is closed without a result,
 * and has called a model, the journal gets the entry that was last saved. After a crash, {@link
 * OpenTries} finds that entry.
 */
public final class OpenTry implements Closeable {
  private final Journal journal;
  private final OpenTryFile file;
  private final long earlierTries;
  private final List<JournalEntry> lost = new ArrayList<>();
  private @Nullable JournalEntry last;
  private boolean closed;

  /**
   * @param folder the name of the trial's folder
   * @param earlierTries how often the journal has this trial already
   */
  public OpenTry(RunFolder run, String folder, long earlierTries) {
    this.earlierTries = earlierTries;
    journal = run.journal();
    file = new OpenTryFile(run.path().resolve(OpenTries.FOLDER).resolve(folder), earlierTries + 1);
  }

  public long earlierTries() {
    return earlierTries;
  }

  /**
   * Saves the entry that stands if the try is cut off now.
   *
   * @param sync whether it must also survive a power cut
   */
  public synchronized void save(JournalEntry ifCutOff, boolean sync) throws IOException {
    if (closed) {
      throw new IOException("the trial has ended");
    }
    // If the first write fails, no request is sent, so there is nothing to account for.
    last = last == null ? null : ifCutOff;
    file.write(ifCutOff, sync);
    last = ifCutOff;
  }

  /**
   * Adds tries that were cut off on a cluster's workers. They go into the journal with this one.
   */
  public synchronized void addLost(List<JournalEntry> entries) {
    lost.addAll(entries);
  }

  /** Puts the result into the journal. If that fails, the try counts as cut off. */
  public synchronized void finish(JournalEntry result) throws IOException {
    commit(result);
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      commit(last);
    }
  }

  private void commit(@Nullable JournalEntry own) throws IOException {
    List<JournalEntry> entries = new ArrayList<>(lost);
    if (own != null) {
      entries.add(own);
    }
    journal.append(entries);
    closed = true;
    file.delete();
  }
}
