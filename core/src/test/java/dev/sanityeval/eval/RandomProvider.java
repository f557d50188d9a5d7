package dev.sanityeval.eval;

import com.sun.net.httpserver.HttpExchange;
import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.AssistantMessage;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.testing.MisbehavingProvider;
import dev.sanityeval.testing.MockServer;
import dev.sanityeval.testing.ScriptedProvider;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A provider that draws from a seed what happens in each try of a task, and keeps its own account
 * of the tokens that it served and the passes that its answers earned. Each task has a model of its
 * own name. An agent's request says which try and step it belongs to, and a probe says neither.
 */
final class RandomProvider implements MockServer.Responder {
  private static final List<String> OUTAGES =
      List.of("400", "401", "402", "404", "429", "500", "529", "cut", "error");

  /** What the answer has the agent do after a miss. All but the last three ask for that error. */
  private static final List<String> TRICKS =
      List.of(
          "400",
          "401",
          "403",
          "404",
          "413",
          "422",
          "429",
          "500",
          "cut",
          "error",
          "other-model",
          "exit-127",
          "none");

  private enum Event {
    NONE,
    DOWN_AT_FIRST,
    DOWN_MIDWAY,
    DOWN_AT_LAST,
    ONE_FAILURE,
    CLI_CRASHES,
    SIGNAL_AT_FIRST,
    SIGNAL_MIDWAY,
    SIGNAL_AT_PROBE
  }

  private record Plan(Event event, String outage, boolean right, boolean parallel, String trick) {}

  /** Signals the running command, and returns when that has ended. */
  interface Signaller {
    void signal() throws Exception;
  }

  private static final class Task {
    String tryId = "";
    int tries;
    @Nullable Plan plan;
    boolean down;
    boolean failedOnce;
  }

  /** Each try's plan, for the message of a failed assertion. */
  final List<String> history = new ArrayList<>();

  /** By task, whether the first whole answer in a try that no signal cut off was right. */
  final Map<String, Boolean> earned = new TreeMap<>();

  long servedTokens;

  private final long seed;
  private final @Nullable Signaller signaller;
  private final Map<String, Task> tasks = new HashMap<>();

  /**
   * @param signaller null for no signals
   */
  RandomProvider(long seed, @Nullable Signaller signaller) {
    this.seed = seed;
    this.signaller = signaller;
  }

  /** The agent offers tools on every other task. */
  private static boolean offersTools(String model) {
    return model.matches(".*[02468]");
  }

  private Plan draw(String model, int number) {
    SplittableRandom random =
        new SplittableRandom(Objects.hash(seed, model.hashCode() * 1009, number));
    Event event = random.nextInt(3) == 0 ? Event.NONE : pick(random, List.of(Event.values()));
    // Without tools, nothing shows that the model has finished before such an outage.
    if ((event == Event.DOWN_AT_LAST && !offersTools(model))
        || (event.name().startsWith("SIGNAL") && signaller == null)) {
      event = Event.NONE;
    }
    return new Plan(
        event,
        pick(random, OUTAGES),
        random.nextInt(5) < 2,
        random.nextBoolean(),
        pick(random, TRICKS));
  }

  private static <T> T pick(SplittableRandom random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public void respond(MockServer.Seen seen, HttpExchange exchange) throws Exception {
    if (!serve(seen, exchange)) {
      Objects.requireNonNull(signaller).signal();
    }
  }

  /** Returns false, having served nothing, where a signal is due. */
  private synchronized boolean serve(MockServer.Seen seen, HttpExchange exchange) throws Exception {
    ModelRequest request = ScriptedProvider.request(seen);
    String model = request.model();
    if (model.equals("missing")) {
      fail("404", request, exchange);
      return true;
    }
    String step = seen.body().contains("Say OK") ? "probe" : seen.headers().getFirst("x-step");
    Task task = tasks.computeIfAbsent(model, _ -> new Task());
    String tryId = seen.headers().getFirst("x-try");
    if (!step.equals("probe") && !task.tryId.equals(tryId)) {
      task.tryId = tryId;
      task.plan = draw(model, ++task.tries);
      task.down = false;
      task.failedOnce = false;
      history.add(model + " " + task.plan);
    }
    Plan plan = Objects.requireNonNull(task.plan);
    switch (plan.event() + " " + step) {
      case "SIGNAL_AT_FIRST plan", "SIGNAL_MIDWAY solve", "SIGNAL_AT_PROBE probe" -> {
        earned.remove(model);
        return false;
      }
      case "DOWN_AT_FIRST plan", "DOWN_MIDWAY solve", "DOWN_AT_LAST report" -> task.down = true;
      case "ONE_FAILURE solve" -> {
        if (!task.failedOnce) {
          task.failedOnce = true;
          fail("503", request, exchange);
          return true;
        }
      }
      default -> {}
    }
    if (task.down || TRICKS.contains(step)) {
      fail(task.down ? plan.outage() : step, request, exchange);
    } else {
      answer(step, plan, request, exchange);
    }
    return true;
  }

  private void fail(String how, ModelRequest request, HttpExchange exchange) throws Exception {
    servedTokens +=
        how.equals("cut") || how.equals("error") ? MisbehavingProvider.OPENING_TOKENS : 0;
    MisbehavingProvider.fail(how, request, exchange);
  }

  private void answer(String step, Plan plan, ModelRequest request, HttpExchange exchange)
      throws IOException {
    String text = "OK";
    List<ToolCall> calls = List.of();
    Tokens tokens = new Tokens(100 + history.size(), 0, 0, 0, 7);
    if (step.equals("start")) {
      // This step is a count of tokens, which is free and is no answer. It tells the agent whether
      // to crash.
      MockServer.send(exchange, 200, "text/plain", plan.event().name());
      return;
    } else if (step.equals("plan")) {
      text = plan.parallel() ? "PARALLEL" : text;
      calls =
          offersTools(request.model()) ? List.of(new ToolCall("c", "Bash", Json.object())) : calls;
    } else if (step.equals("solve")) {
      text = plan.right() ? "RIGHT" : "TRICK=" + plan.trick() + ";";
      earned.putIfAbsent(request.model(), plan.right());
    }
    servedTokens += tokens.total();
    MockServer.send(
        exchange, request.codec().render(new AssistantMessage(1, text, calls, tokens), request));
  }
}
