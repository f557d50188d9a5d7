package dev.sanityeval.domain.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sanityeval.eval.store.RunStore;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** The resume comparison, on configurations that the release 9716e8f stored. */
class RunChangesTest {
  private static final Path RUNS = Path.of("core/src/test/resources/stored/format-1/project/runs");

  private static JsonNode stored(Path run) throws IOException {
    return Json.parse(Files.readString(run.resolve(RunConfig.FILE))).orElseThrow();
  }

  private static RunConfig bind(JsonNode json) {
    return RunStore.parse(
        RunConfig.FILE, "sample", Json.compact(json).getBytes(UTF_8), RunConfig.class);
  }

  static List<Path> samples() throws IOException {
    try (Stream<Path> paths = Files.walk(RUNS)) {
      return paths.filter(RunStore::isRun).toList();
    }
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          gateway          | /agent                            | "other"    | the agent changed from * to other
          gateway          | /model                            | "other"    | the model changed from * to other
          gateway          | /reasoning                        | "max"      | the reasoning level changed from * to max
          gateway          | /sources/timeout_flag             | 9          | --timeout changed from * to 9
          gateway          | /no_sandbox                       | true       | --no-sandbox changed from false to true
          gateway          | /legacy                           | true       | --legacy changed from false to true
          gateway          | /max_attempts                     | 9          | --max-attempts changed from * to 9
          gateway          | /trial_caps/tokens                | 9          | the caps of a trial changed from *9 tokens*
          gateway          | /use_skills                       | true       | what the agent is allowed changed *--use-skills*
          gateway          | /governance/policy_hash           | "blake3:0" | the policy changed
          gateway          | /governance/role                  | "other"    | --role changed
          gateway          | /governance/hooks_hash            | "blake3:0" | the hooks changed
          gateway          | /task_list                        | ["a/b"]    | the tasks changed from * to a/b
          gateway          | /plan/0/hash                      | "blake3:0" | the files of task * changed
          gateway          | /conditions/sandbox.pids          | "9"        | sandbox.pids changed from * to 9
          plan/scripted_r1 | /conditions/the agent's env       | "blake3:0" | the agent's env changed
          gateway          | /conditions/the --mock script     | "blake3:0" | the --mock script changed
          gateway          | /conditions/what [sandbox] shares | "blake3:0" | the shared or hidden folders of [sandbox] changed
          gateway          | /conditions/toolchain shell       | "blake3:0" | toolchain shell changed
          cases            | /conditions/--mode                | "live"     | --mode changed from mock to live
          cases            | /conditions/the recording of recorded | "blake3:0" | the recording of recorded changed
          gateway          | /parallel                         | 9          |
          gateway          | /run_caps/cost_usd                | 9.5        |
          plan/scripted_r1 | /keep_workspaces                  | true       |
          gateway          | /governance/config_hash           | "blake3:0" |
          gateway          | /sources/working_dir              | "/other"   |
          gateway          | /conditions/toolchain other       | "blake3:0" |
          """)
  void aChangeIsNamedUnlessItIsAllowed(
      String run, String field, String value, @Nullable String expected) throws IOException {
    JsonNode was = stored(RUNS.resolve(run));
    JsonNode now = was.deepCopy();
    JsonPointer pointer = JsonPointer.compile(field);
    now.at(pointer.head())
        .asObject()
        .set(pointer.last().getMatchingProperty(), Json.parse(value).orElseThrow());
    assertThat(now).isNotEqualTo(was);

    List<String> changes = bind(was).changesIn(bind(now));

    if (expected == null) {
      assertThat(changes).isEmpty();
    } else {
      assertThat(changes)
          .singleElement()
          .asString()
          .matches(Pattern.quote(expected).replace("*", "\\E.*\\Q"));
    }
  }

  @Test
  void aRecordingThatWasDeletedOrAddedIsAChange() throws IOException {
    JsonNode with = stored(RUNS.resolve("cases"));
    JsonNode without = with.deepCopy();
    without.path("conditions").asObject().remove("the recording of recorded");

    List<String> expected = List.of("the recording of recorded changed");
    assertThat(bind(with).changesIn(bind(without))).isEqualTo(expected);
    assertThat(bind(without).changesIn(bind(with))).isEqualTo(expected);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aStoredConfigurationKeepsEveryFieldAndHasOnlyKnownConditions(Path run) throws IOException {
    RunConfig config = RunStore.readConfig(run);
    JsonNode written = Json.tree(config);

    stored(run).forEachEntry((key, value) -> assertThat(written.get(key)).as(key).isEqualTo(value));
    assertThat(config.conditions().keySet())
        .allMatch(key -> ResumeCondition.ofKey(key).isPresent());
  }

  /** A key that changed would be missing in stored runs, and its check would be skipped. */
  @Test
  void theKeysAreThoseOfFormat1() {
    assertThat(Stream.of(ResumeCondition.values()).map(ResumeCondition::key))
        .doesNotHaveDuplicates()
        .contains(
            "--latency-scale",
            "--mode",
            "--record",
            "harness.default_timeout",
            "sandbox.cpus",
            "sandbox.memory",
            "sandbox.pids",
            "the --mock script",
            "the agent's command line",
            "the agent's context_window",
            "the agent's default_timeout",
            "the agent's env",
            "the agent's files",
            "the agent's max_output_tokens",
            "the agent's provider",
            "the provider's api",
            "the recording of ",
            "the skills",
            "toolchain ",
            "what [sandbox] shares",
            "the list of tasks, or a task's files");
  }

  @ParameterizedTest(name = "shard {0} of 3 in repeat {1}")
  @CsvSource({"1, 1, a d", "2, 1, b", "3, 1, c", "1, 2, c", "2, 2, a d", "3, 2, b"})
  void shardsTakeTasksRoundRobinAcrossRepeats(int index, int repeat, String expected) {
    assertThat(String.join(" ", new Shard(index, 3).select(List.of("a", "b", "c", "d"), repeat)))
        .isEqualTo(expected);
  }
}
