package dev.sanityeval.eval.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class OpenTryTest {
  private static final Path STORED = StoredSamples.FORMAT_1.resolve("project/runs/gateway");

  /** A line of release 0.1.0. */
  private static ObjectNode storedLine() throws IOException {
    return Json.parseStrictly(Files.readString(STORED.resolve(Journal.FILE))).orElseThrow();
  }

  private static JournalEntry parse(ObjectNode line) {
    return RunStore.parse(
        Journal.FILE, "a line", line.toString().getBytes(UTF_8), JournalEntry.class);
  }

  private static JournalEntry cutOff(int tokens) throws IOException {
    ObjectNode line = storedLine();
    line.withObject("/result")
        .put("status", "unscored")
        .withObject("usage")
        .put("input_tokens", tokens);
    return parse(line);
  }

  private static RunFolder emptyRun(Path folder) throws IOException {
    Files.copy(STORED.resolve(RunConfig.FILE), folder.resolve(RunConfig.FILE));
    return RunFolder.reopen(folder);
  }

  @Property(seed = "7", tries = 40)
  void aWriteThatIsTornAtAnyByteLosesNothingThatWasSynced(
      @ForAll @Size(max = 5) List<Boolean> syncs, @ForAll @IntRange(max = 3000) int written)
      throws IOException {
    Path folder = Files.createTempDirectory("try");
    try {
      Path path = folder.resolve("file");
      OpenTryFile file = new OpenTryFile(path, 1);
      int tokens = 1;
      int synced = 1;
      file.write(cutOff(tokens), true);
      for (boolean sync : syncs) {
        tokens *= 10;
        file.write(cutOff(tokens), sync);
        synced = sync ? tokens : synced;
      }
      byte[] torn = Files.readAllBytes(path);
      file.write(cutOff(tokens + 1), false);
      assertThat(OpenTryFile.read(path).orElseThrow().entry()).isEqualTo(cutOff(tokens + 1));
      byte[] whole = Files.readAllBytes(path);
      for (int start : List.of(0, whole.length / 2)) {
        System.arraycopy(whole, start, torn, start, written);
      }
      Files.write(path, torn);
      assertThat(OpenTryFile.read(path).orElseThrow().entry().result().usage().inputTokens())
          .isBetween((long) synced, tokens + 1L);
    } finally {
      FileOps.delete(folder);
    }
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void aCrashBeforeOrAfterTheJournalHasTheTryCountsItOnce(boolean inJournal, @TempDir Path folder)
      throws IOException {
    RunFolder crashed = emptyRun(folder);
    new OpenTry(crashed, "shell-add", 0).save(cutOff(5), true);
    crashed.journal().append(inJournal ? List.of(cutOff(5)) : List.of());
    crashed.journal().close();
    assertThat(RunStore.read(folder).entries()).containsExactly(cutOff(5));
    for (int resumes = 0; resumes < 2; resumes++) {
      try (RunFolder resumed = RunFolder.reopen(folder)) {
        assertThat(resumed.record().entries()).containsExactly(cutOff(5));
      }
    }
    assertThat(folder.resolve(OpenTries.FOLDER)).doesNotExist();
  }

  @Test
  void aTryThatCalledNoModelLeavesNothingAndOneThatDidLeavesItsLastRecord(@TempDir Path folder)
      throws IOException {
    try (RunFolder run = emptyRun(folder)) {
      new OpenTry(run, "shell-add", 0).close();
      assertThat(folder.resolve(OpenTries.FOLDER)).doesNotExist();
      try (OpenTry open = new OpenTry(run, "shell-add", 0)) {
        open.save(cutOff(5), true);
        open.save(cutOff(6), false);
      }
      assertThat(run.record().entries()).containsExactly(cutOff(6));
    }
  }

  @Test
  void aRecordCannotGiveATrialAScore(@TempDir Path folder) throws IOException {
    emptyRun(folder).close();
    new OpenTryFile(folder.resolve("_tries/shell-add"), 1).write(parse(storedLine()), false);
    assertThatThrownBy(() -> RunStore.read(folder))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("_tries/shell-add: is damaged");
  }

  @ParameterizedTest
  @CsvSource({"0, false, false", "1, false, true", "0, true, true"})
  void anOlderTrialIsALowerBoundIfItsRecordShowsACallWithoutItsUsage(
      int withoutUsage, boolean timedOut, boolean lowerBound) throws IOException {
    ObjectNode line = storedLine();
    line.withObject("/result").put("agent_timed_out", timedOut);
    line.withObject("/result/ledger").put("requests_without_usage", withoutUsage);
    var result = parse(line).result();
    assertThat(result.usage().lowerBound()).isEqualTo(lowerBound);
    assertThat(result.usage().knownCostUsd()).isEqualTo(0.003936);
    assertThat(result.ledger().usage()).isEqualTo(result.usage());
  }
}
