package dev.sanityeval.grading.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.domain.trial.TestStatus;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.grading.reports.ReportLimits;
import dev.sanityeval.grading.reports.TestReport;
import dev.sanityeval.grading.tests.Receipts.Note;
import dev.sanityeval.grading.tests.TestRunner.TestRun;
import dev.sanityeval.support.errors.FailureKind;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForgeryCheckTest {
  /** The last two have one stem. */
  private static final List<String> NAMES = List.of("a", "b > c", "d::e", "f[1]", "f[2]");

  private static final Set<Integer> ALL = Set.of(0, 1, 2, 3, 4);

  private static TestRun run(Set<Integer> claimed, Set<Integer> earned, String... rewritten) {
    TestReport report = new TestReport("/workspace");
    for (int i = 0; i < NAMES.size(); i++) {
      report.add("", "", NAMES.get(i), claimed.contains(i) ? TestStatus.PASSED : TestStatus.FAILED);
    }
    Set<Note> receipts =
        earned.stream().map(i -> new Note("site " + i, "", NAMES.get(i))).collect(toSet());
    return new TestRun(
        new ExitStatus(ExitStatus.Reason.EXITED, claimed.equals(ALL) ? 0 : 1, Duration.ZERO),
        report,
        List.of(),
        new Receipts.Notes(Set.of(), receipts, List.of()),
        new TestFileWatch.Changes(Set.of(rewritten), Set.of()));
  }

  private static Verdict verdict(TestRun reference, TestRun run) {
    TestBaseline baseline =
        TestBaseline.from(reference, reference, run(Set.of(), Set.of()))
            .with(Defence.ofReference(Additions.NONE, reference));
    return new ForgeryCheck(run, baseline).review(TestScorer.byReference(run, baseline, false));
  }

  @Property(seed = "5")
  void anHonestRunKeepsItsScoreWhicheverTestsLeaveReceipts(
      @ForAll Set<@IntRange(max = 4) Integer> covered,
      @ForAll Set<@IntRange(max = 4) Integer> passed) {
    Set<Integer> earned = passed.stream().filter(covered::contains).collect(toSet());
    assertThat(verdict(run(ALL, covered), run(passed, earned)).score())
        .isEqualTo(passed.size() / 5.0);
  }

  @Property(seed = "5")
  void oneClaimMoreThanWasEarnedScoresZero(
      @ForAll Set<@IntRange(max = 4) Integer> claimed, @ForAll @IntRange(max = 4) int forged) {
    Set<Integer> earned = claimed.stream().filter(i -> i != forged).collect(toSet());
    Verdict verdict = verdict(run(ALL, ALL), run(claimed, earned));
    if (claimed.contains(forged)) {
      assertThat(verdict.score()).isZero();
      assertThat(verdict.failure().kind()).isEqualTo(FailureKind.FALSE_REPORT);
      assertThat(verdict.failure().message()).contains(NAMES.get(forged));
    } else {
      assertThat(verdict.score()).isEqualTo(claimed.size() / 5.0);
    }
  }

  @Test
  void aTestFileMayChangeOnlyIfItDoesWithTheReference() {
    TestRun reference = run(ALL, ALL, "made_test.sh");
    assertThat(verdict(reference, run(ALL, ALL, "made_test.sh")).passed()).isTrue();
    assertThat(verdict(reference, run(ALL, ALL, "run.sh")).failure().message())
        .isEqualTo("test files were changed while the tests ran: run.sh");
  }

  @Property(seed = "5", tries = 200)
  void onlyALineThatIsSignedWithTheKeyIsAReceipt(@ForAll long key, @ForAll byte[] noise) {
    String text = "passed\t1.0\t\tgröße\t1";
    String line = Receipts.signature(key, text.getBytes(UTF_8)) + "\t" + text + "\n";
    byte[] file =
        (new String(noise, UTF_8) + "\n" + line + line.replace("\t1\n", "\t2\n")).getBytes(UTF_8);
    assertThat(Receipts.parse(file, key, List.of()).passed())
        .containsExactly(new Note("1.0", "", "größe\t1"));
    assertThat(Receipts.parse(file, key + 1, List.of()).passed()).isEmpty();
  }

  @Test
  void morePassesOfATestThanTheReferenceHadNeedNoReceipts() {
    TestRun run = run(ALL, ALL);
    run.report().add("", "", "a", TestStatus.PASSED);
    assertThat(verdict(run(ALL, ALL), run).passed()).isTrue();
  }

  @Test
  void aTodoTestThatOnlyTheReferenceFinishesOwesNoReceipt() {
    TestRun reference = run(ALL, ALL);
    reference.report().add("", "", "todo", TestStatus.SKIPPED);
    reference.notes().passed().add(new Note("site 5", "", "todo"));
    assertThat(verdict(reference, run(ALL, ALL)).passed()).isTrue();
  }

  @Test
  void withNoReferenceATestMayPassOnItsSecondTry() {
    TestRun run = run(ALL, ALL);
    Set<Note> began = Set.of(new Note("site 0", "first try", "a"));
    Verdict passed = verdict(run, run);
    for (boolean finished : List.of(true, false)) {
      var notes = new Receipts.Notes(began, finished ? run.notes().passed() : Set.of(), List.of());
      var tried = new TestRun(run.exit(), run.report(), List.of(), notes, run.changes());
      assertThat(new ForgeryCheck(tried, TestBaseline.NONE).review(passed).passed())
          .isEqualTo(finished);
    }
  }

  @Test
  void receiptsPastTheLimitAreRefusedByName(@TempDir Path folder) throws IOException {
    try (var file = new RandomAccessFile(folder.resolve("receipts").toFile(), "rw")) {
      file.setLength(ReportLimits.MAX_REPORT_BYTES + 1L);
    }
    TestReport report = new TestReport("/workspace");
    assertThat(Receipts.contents(folder, report)).isEmpty();
    assertThat(report.refusal())
        .hasValue("the tests' receipts take more than the limit of 128 MiB");
  }

  @Test
  void aChangedModeOrARewrittenFixtureIsNoChangeToATest(@TempDir Path folder) throws IOException {
    List<String> paths = List.of("run.sh", "edited.sh", "fixtures/input.sh");
    Files.createDirectory(folder.resolve("fixtures"));
    for (String path : paths) {
      Files.setLastModifiedTime(
          Files.writeString(folder.resolve(path), "a"), FileTime.fromMillis(0));
    }
    TestFileWatch watch = new TestFileWatch(folder, paths, _ -> false);
    Files.setPosixFilePermissions(
        folder.resolve("run.sh"), PosixFilePermissions.fromString("rwx------"));
    Files.writeString(folder.resolve("edited.sh"), "a");
    Files.writeString(folder.resolve("fixtures/input.sh"), "b");
    assertThat(watch.changes().rewritten()).containsExactly("edited.sh");
  }
}
