package dev.sanityeval.eval.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunStoreTest {
  @TempDir Path scratch;
  private Path run;

  @BeforeEach
  void copySample() throws IOException {
    run = scratch.resolve("run");
    FileOps.copy(StoredSamples.UNSIGNED_RUN, run);
  }

  private void replaceWithLink(Path path) throws IOException {
    Files.createSymbolicLink(path, Files.move(path, scratch.resolve("outside")));
  }

  @Test
  void aPlannedTrialWithNoJournalLineHasNotRun() throws IOException {
    Path journal = run.resolve(Journal.FILE);
    Files.write(journal, Files.readAllLines(journal).subList(0, 1));

    assertThat(RunStore.read(run).trials())
        .hasSize(3)
        .filteredOn(trial -> !trial.settled())
        .extracting(StoredTrial::status)
        .containsExactly("not_run", "not_run");
  }

  @ParameterizedTest
  @ValueSource(strings = {RunConfig.FILE, Journal.FILE})
  void aRecordThatIsALinkIsRefused(String name) throws IOException {
    replaceWithLink(run.resolve(name));

    assertThatThrownBy(() -> RunStore.read(run)).hasMessageContaining(name + ": is a link");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "solution.diff"})
  void aTrialsFileIsNeverReadThroughALink(String linked) throws IOException {
    StoredTrial trial = RunStore.read(run).trials().getFirst();
    assertThat(RunStore.readText(trial, "solution.diff")).isNotEmpty();

    replaceWithLink(run.resolve(trial.task().folder()).resolve(linked));

    assertThat(RunStore.readText(trial, "solution.diff")).isEmpty();
  }

  @Test
  void aFieldOfFormat1IsRequiredEvenIfItMayBeNull() throws IOException {
    Path journal = run.resolve(Journal.FILE);
    Files.writeString(journal, Files.readString(journal).replace("\"ledger\":null,", ""));

    assertThatThrownBy(() -> RunStore.read(run))
        .hasMessageContainingAll("journal.jsonl:1: is damaged", "ledger");
  }
}
