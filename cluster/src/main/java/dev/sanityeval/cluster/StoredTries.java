package dev.sanityeval.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What the store has of one trial's workflow. Each worker that calls a model for it keeps a
 * numbered record there: the journal entry that stands if the worker is lost. The one that finishes
 * leaves a receipt.
 */
record StoredTries(ClusterStore store, String workflow) {
  /** The records, in the order of their numbers, which start at 1. */
  List<JournalEntry> records() {
    List<JournalEntry> entries = new ArrayList<>();
    while (true) {
      String name = recordName(entries.size() + 1);
      Optional<byte[]> stored = store.get(name);
      if (stored.isEmpty()) {
        return entries;
      }
      entries.add(Json.read(name, stored.get(), JournalEntry.class));
    }
  }

  void putRecord(int number, JournalEntry entry) {
    store.put(recordName(number), Json.compact(entry).getBytes(UTF_8));
  }

  /** The workflow's result, if a worker has finished the trial. */
  Optional<String> receipt() {
    return store.get(name("receipts")).map(bytes -> new String(bytes, UTF_8));
  }

  void putReceipt(String response) {
    store.put(name("receipts"), response.getBytes(UTF_8));
  }

  private String recordName(int number) {
    return name("tries") + "-" + number;
  }

  private String name(String folder) {
    return folder + "/" + Blake3.of(workflow).replaceFirst("blake3:(..)", "$1/$1");
  }
}
