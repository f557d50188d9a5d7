package dev.sanityeval.eval.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.util.List;

/**
 * Keeps a run's journal and summary within the size that {@link RunStore} reads, however many tests
 * its tasks have. Each task has an equal share of the room for lists of tests.
 */
public final class StoredTests {
  public static final String FILE = "tests.jsonl";

  private static final long BYTES_FOR_A_RUN = 128L << 20;
  private static final int MIN_BYTES_FOR_A_TASK = 16 << 10;

  /** The keys and the indentation of one test in summary.json. */
  private static final int BYTES_AROUND_A_NAME = 110;

  private StoredTests() {}

  /**
   * The tests that a trial's result lists.
   *
   * @param tasks how many the whole run has
   */
  public static List<TestResult> listed(List<TestResult> tests, int tasks) {
    return TestResult.within(
        tests,
        Math.max(MIN_BYTES_FOR_A_TASK, BYTES_FOR_A_RUN / Math.max(1, tasks)),
        test -> Json.compact(test.name()).getBytes(UTF_8).length + BYTES_AROUND_A_NAME);
  }

  /**
   * Writes every test to the trial's folder, unless its result lists them all.
   *
   * @param tests with redacted names
   */
  public static void keepUnlisted(
      List<TestResult> tests, List<TestResult> listed, TrialFolder folder) throws IOException {
    if (listed.size() < tests.size()) {
      try (Writer file = Files.newBufferedWriter(folder.file(FILE))) {
        for (TestResult test : tests) {
          file.write(Json.compact(test) + "\n");
        }
      }
    }
  }
}
