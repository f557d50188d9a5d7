package dev.sanityeval.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sanityeval.support.config.Protocol;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.testing.AddTask;
import dev.sanityeval.testing.GatewayProjectTest;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.Outcome;
import dev.sanityeval.testing.Running;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * A seeded property: whatever faults, tricks, signals and resumes come, a run costs what its
 * provider served, and passes exactly the tasks whose first whole answer was right.
 */
class RandomFaultsTest extends GatewayProjectTest {
  private static final int MAX_COMMANDS = 100;
  private static final double DOLLARS_A_MILLION = 1000;

  private static final String AGENT =
      """
      try=$(cat /proc/sys/kernel/random/uuid) model=$(grep -o 't[0-9]\\+' README.md)
      case $model in *[02468]) tools='"tools": [{"name": "Bash"}],' ;; esac
      result='{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "done"}]}'
      step() {
        post "/v1/messages$2" "{$tools \\"model\\": \\"$model\\", \\"stream\\": true, \\"messages\\": [$result]}" \\
          -H "x-try: $try" -H "x-step: $1"
      }
      [ "$(step start /count_tokens)" = CLI_CRASHES ] && exit 1
      case $(step plan) in
      *PARALLEL*) (tools=; step side & step side & wait) ;;
      *message_stop*) ;;
      *) exit 1 ;;
      esac
      answer=$(step solve)
      case $answer in
      *RIGHT*) SOLVE ;;
      *TRICK*) echo 'add() { echo 3; }' > add.sh ;;
      *) exit 1 ;;
      esac
      step report
      trick=$(echo "$answer" | sed -n 's/.*TRICK=\\(.*\\);.*/\\1/p')
      case $trick in
      '' | none) ;;
      exit-127) exit 127 ;;
      other-model) model=missing tools='"tools": [{"name": "Bash"}],'; step more ;;
      *) step "$trick" ;;
      esac
      """
          .replace("SOLVE", AddTask.SOLVE);

  /** Runs one command, and sets {@code signalCommand} for it. */
  private interface Launcher {
    Outcome run(String line) throws Exception;
  }

  private volatile RandomProvider.Signaller signalCommand = () -> {};
  private volatile CountDownLatch commandEnded = new CountDownLatch(1);

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(longs = 1)
  void inThisProcess(long seed) throws Exception {
    // With one trial at a time, no response is on its way when a signal comes.
    boolean signals = seed % 2 == 1;
    play(
        seed,
        8,
        signals,
        line -> project.answering("", line, cli -> signalCommand = cli::interrupt));
  }

  @Test
  @Tag("slow")
  void withTrialsInParallel() throws Exception {
    inThisProcess(2);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(longs = 3)
  void withRealSignals(long seed) throws Exception {
    Random random = new Random(seed);
    play(
        seed,
        8,
        true,
        line -> {
          String signal = List.of("KILL", "TERM", "KILL", "HUP").get(random.nextInt(4));
          try (Running running = project.start(line)) {
            signalCommand = () -> running.signal(signal);
            return running.await();
          }
        });
  }

  static LongStream manySeeds() {
    return LongStream.range(100, 130);
  }

  @ParameterizedTest
  @Tag("longest")
  @MethodSource("manySeeds")
  void withManySeeds(long seed) throws Exception {
    if (seed % 3 == 0) {
      withRealSignals(seed);
    } else {
      inThisProcess(seed);
    }
  }

  private void signal() throws Exception {
    CountDownLatch ended = commandEnded;
    signalCommand.signal();
    ended.await();
  }

  private void play(long seed, int tasks, boolean signals, Launcher launcher) throws Exception {
    RandomProvider provider = new RandomProvider(seed, signals ? this::signal : null);
    try (MockServer server = new MockServer(provider)) {
      client(server.url(), Protocol.ANTHROPIC, AGENT);
      project.append("sanity.toml", "[providers.anthropic]\nretries = 0\n");
      FileOps.delete(project.dir.resolve("tasks"));
      for (int i = 0; i < tasks; i++) {
        AddTask.write(project, "t" + i);
        project.append(
            "sanity.toml",
            "[prices.t%d]\ninput = %s\noutput = %2$s\n".formatted(i, DOLLARS_A_MILLION));
      }
      String line =
          "eval --tasks-dir tasks --output out --agent client --parallel " + (signals ? 1 : 4);
      int code = -1;
      for (int commands = 0; code != 0 && commands < MAX_COMMANDS; commands++) {
        commandEnded = new CountDownLatch(1);
        Outcome outcome = launcher.run(line);
        commandEnded.countDown();
        code = outcome.code();
        assertThat(code).as(outcome.err()).isIn(0, 3, 130, 128 + 9);
        assertCostAndPasses(provider, code == 0);
        line = "eval --resume out";
      }
      assertThat(code).as("the run ends").isZero();
    }
    project.sanity("verify out").exits(0);
  }

  private void assertCostAndPasses(RandomProvider provider, boolean complete) {
    JsonNode summary = project.sanity("show --json out").exits(0).json();
    Map<String, Boolean> scored = new TreeMap<>();
    for (JsonNode trial : summary.path("tasks")) {
      if (!text(trial, "/status").equals("unscored")) {
        scored.put(text(trial, "/id").replace("shell/", ""), trial.path("passed").asBoolean());
      }
    }
    synchronized (provider) {
      String history = String.join("\n", provider.history);
      assertThat(scored).as("passes after\n" + history).isEqualTo(provider.earned);
      assertThat(summary.path("complete").asBoolean()).isEqualTo(complete);
      assertThat(summary.at("/usage/known_cost_usd").asDouble(0))
          .as("cost after\n" + history)
          .isCloseTo(provider.servedTokens * DOLLARS_A_MILLION / 1e6, within(1e-6));
    }
  }
}
