package dev.sanityeval.authoring.practice;

import dev.sanityeval.domain.trial.TestResult;
import dev.sanityeval.results.report.Markdown;
import dev.sanityeval.results.report.SummaryText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * result.json of a session folder. Its fields are SanityHarness's, with the tests added.
 *
 * @param status {@code pass}, {@code fail} or {@code timeout}: that of the last attempt
 */
public record SessionResult(
    int formatVersion,
    String id,
    String taskSlug,
    String language,
    String status,
    List<Attempt> attempts,
    long totalTimeNs,
    String startedAt,
    String completedAt,
    Config config) {

  public static final String FILE = "result.json";

  /**
   * One run of the tests.
   *
   * @param errorSummary why it failed, then the lines of the log that say most
   * @param rawOutput the head and tail of the log
   * @param score as eval would give it; null unless the hidden tests ran too
   */
  public record Attempt(
      int number,
      int exitCode,
      boolean passed,
      long durationNs,
      List<String> errorSummary,
      String rawOutput,
      String timestamp,
      List<TestResult> tests,
      @Nullable Double score) {}

  /**
   * @param maxAttempts 0 for no limit
   */
  public record Config(
      long timeout,
      int maxAttempts,
      boolean watchMode,
      String toolchain,
      String sandbox,
      @Nullable String imageDigest) {}

  public boolean passed() {
    return status.equals("pass");
  }

  String report() {
    return new Markdown()
        .heading(1, language + "/" + taskSlug + ": " + status)
        .paragraph(
            (attempts.getLast().score() == null ? "Public" : "All")
                + " tests, from "
                + startedAt
                + " to "
                + completedAt
                + ".")
        .table(
            List.of("Attempt", "Result", "Time", "Errors"),
            attempts.stream()
                .map(attempt ->
                    List.of(
                        Integer.toString(attempt.number()),
                        attempt.passed() ? "pass" : "fail",
                        SummaryText.seconds(attempt.durationNs() / 1e9),
                        String.join(" — ", attempt.errorSummary())))
                .toList())
        .toString();
  }
}
