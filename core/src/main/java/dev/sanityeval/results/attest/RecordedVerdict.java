package dev.sanityeval.results.attest;

import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.run.RunConfig;
import dev.sanityeval.domain.trial.Isolation;
import dev.sanityeval.domain.trial.JournalEntry;
import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.domain.trial.TrialResult;
import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.environment.sandbox.ResourceLimits;
import dev.sanityeval.grading.PreparedTask;
import dev.sanityeval.grading.Verdict;
import dev.sanityeval.support.errors.Wording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What the journal says of one scored trial, to be held against a new verdict. */
record RecordedVerdict(RunConfig.PlannedTask planned, JournalEntry entry) {
  private static final String REDACTED = "[redacted]";
  private static final double TOLERANCE = 1e-9;

  TrialResult result() {
    return entry.result();
  }

  /** As with a violation, or a solution too large to grade. */
  boolean isOfNothingEarned() {
    return !result().passed()
        && result().tests().isEmpty()
        && Objects.equals(result().score(), 0.0);
  }

  /** A run may shorten the reader's limit, which can only cost it tests, but never lengthen it. */
  Duration timeoutWithin(Duration readers) {
    Long seconds = result().testTimeoutSeconds();
    return seconds != null && seconds > 0 && seconds < readers.toSeconds()
        ? Duration.ofSeconds(seconds)
        : readers;
  }

  List<String> differencesFrom(Verdict verdict) {
    TrialResult result = result();
    TrialResult.Status passing =
        result.agentTimedOut() ? TrialResult.Status.PARTIAL_PASS : TrialResult.Status.PASS;
    TrialResult.Status status = verdict.passed() ? passing : TrialResult.Status.FAIL;
    List<String> differences = new ArrayList<>();
    if (status != result.status()) {
      differences.add(
          change("the status", Wording.nameOf(result.status()), Wording.nameOf(status)));
    }
    double score = requireNonNullElse(result.score(), -1.0);
    if (Math.abs(score - verdict.score()) > TOLERANCE) {
      differences.add(
          change("the score", Double.toString(score), Double.toString(verdict.score())));
    }
    List<TestResult> unmatched = new ArrayList<>(verdict.tests());
    for (TestResult recorded : result.tests()) {
      Optional<TestResult> now =
          unmatched.stream().filter(test -> isSameTest(recorded, test)).findFirst();
      now.ifPresent(unmatched::remove);
      if (now.filter(test -> test.status() == recorded.status()).isEmpty()) {
        differences.add(
            change(
                name(recorded),
                Wording.nameOf(recorded.status()),
                now.map(test -> Wording.nameOf(test.status())).orElse("absent")));
      }
    }
    unmatched.forEach(
        test -> differences.add(change(name(test), "absent", Wording.nameOf(test.status()))));
    return differences;
  }

  /** The settings under which the trial was graded, where they are not the reader's. */
  List<String> otherConditions(PreparedTask prepared, ResourceLimits limits) {
    List<String> others = new ArrayList<>();
    Long seconds = result().testTimeoutSeconds();
    if (seconds != null && seconds > prepared.timeout().toSeconds()) {
      others.add("harness.default_timeout = " + seconds);
    }
    Isolation had = result().isolation();
    if (had.memoryBytes() != null && had.memoryBytes() != limits.memoryBytes()) {
      others.add("sandbox.memory = \"" + (had.memoryBytes() >> 20) + "m\"");
    }
    if (had.pids() != null && had.pids() != limits.pids()) {
      others.add("sandbox.pids = " + had.pids());
    }
    if (had.cpus() != null && (limits.cpus() == null || had.cpus() != Math.ceil(limits.cpus()))) {
      others.add("sandbox.cpus = " + had.cpus());
    }
    if (had.sandbox() == Isolation.Backend.NONE) {
      others.add("no sandbox");
    }
    ContainerImage image = prepared.installed().image();
    if (had.imageDigest() != null && (image == null || !had.imageDigest().equals(image.digest()))) {
      others.add("image " + Wording.shorten(had.image() + " (" + had.imageDigest() + ")", 200));
    }
    if (result().toolchain() != null
        && !result().toolchain().equals(prepared.installed().version())) {
      others.add("toolchain " + Wording.shorten(result().toolchain(), 60));
    }
    return others;
  }

  /** The journal's name may have had a secret taken out. */
  private static boolean isSameTest(TestResult recorded, TestResult now) {
    String name = recorded.name();
    int first = name.indexOf(REDACTED);
    return recorded.hidden() == now.hidden()
        && (first < 0
            ? name.equals(now.name())
            : now.name().startsWith(name.substring(0, first))
                && now.name()
                    .endsWith(name.substring(name.lastIndexOf(REDACTED) + REDACTED.length())));
  }

  private static String name(TestResult test) {
    return (test.hidden() ? "hidden test " : "test ") + Wording.shorten(test.name(), 60);
  }

  private static String change(String what, String recorded, String now) {
    return what + " was " + recorded + " and is now " + now;
  }
}
