package dev.sanityeval.eval.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  private static final Path STORED = StoredSamples.UNSIGNED_RUN.resolve("journal.jsonl");

  @Property(seed = "7", tries = 100)
  void aCrashAtAnyByteLosesOnlyTheLineThatWasBeingWritten(@ForAll int position) throws IOException {
    byte[] whole = Files.readAllBytes(STORED);
    List<JournalEntry> entries = Journal.read(STORED);
    byte[] cut = Arrays.copyOf(whole, Math.floorMod(position, whole.length + 1));
    int wholeLines = (int) new String(cut, UTF_8).chars().filter(c -> c == '\n').count();
    Path file = Files.write(Files.createTempFile("journal", ""), cut);
    try {
      try (Journal journal = Journal.open(file)) {
        assertThat(journal.entries()).isEqualTo(entries.subList(0, wholeLines));
        for (JournalEntry entry : entries.subList(wholeLines, entries.size())) {
          journal.append(List.of(entry));
        }
      }
      assertThat(Journal.read(file)).isEqualTo(entries);
    } finally {
      Files.delete(file);
    }
  }

  @Test
  void aDamagedWholeLineIsRefusedWithItsNumberAndNothingIsDropped(@TempDir Path temp)
      throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(STORED));
    lines.set(1, "{\"format_version\": 1}");
    Path file = Files.write(temp.resolve("journal.jsonl"), lines);
    assertThatThrownBy(() -> Journal.open(file))
        .hasMessageContaining("journal.jsonl:2: is damaged");
    assertThat(Files.readAllLines(file)).isEqualTo(lines);
  }
}
