package dev.sanityeval.cases;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.config.Yaml;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.trace.TraceLine;
import java.util.List;
import java.util.stream.Stream;

/** The assertions on a trial's tool calls. */
final class ToolChecks {
  private ToolChecks() {}

  /** {@code tool_called}. A call counts even if it failed or was blocked. */
  record Called(CallPattern pattern, Limit least, Limit most) implements Check {
    static Called read(Yaml node) {
      CallPattern pattern = CallPattern.read(node, true);
      Limit least = Limit.ofCount(node.get("min"));
      Limit most = Limit.ofCount(node.get("max"));
      Yaml count = node.get("count");
      if (count.exists() && (node.get("min").exists() || node.get("max").exists())) {
        count.problem("is the exact number of calls. Give either it, or min and max.");
      }
      Called check =
          count.exists()
              ? new Called(pattern, Limit.ofCount(count), Limit.ofCount(count))
              : new Called(pattern, least, most);
      if (Stream.of(Mode.values())
          .anyMatch(mode -> check.fewest(mode) > most.in(mode).orElse(Double.MAX_VALUE))) {
        node.get("min").problem("is above max, so no run can pass. Lower it.");
      }
      return check;
    }

    @Override
    public List<CallPattern> patterns() {
      return List.of(pattern);
    }

    private double fewest(Mode mode) {
      return least.in(mode).orElse(most.values().isEmpty() ? 1.0 : 0.0);
    }

    @Override
    public boolean appliesIn(Mode mode) {
      return least.in(mode).isPresent() || most.in(mode).isPresent() || most.values().isEmpty();
    }

    @Override
    public Expectation expectation(Footing footing) {
      long fewest = (long) fewest(footing.mode());
      String times =
          most.in(footing.mode())
              .map(Double::longValue)
              .map(top ->
                  (top == fewest ? " exactly " : fewest == 0 ? " at most " : " " + fewest + " to ")
                      + Wording.count(top, "time"))
              .orElse(fewest == 1 ? "" : " at least " + Wording.count(fewest, "time"));
      return new Expectation("the agent", "call " + pattern.describe() + times);
    }

    @Override
    public Finding look(Evidence evidence) {
      Mode mode = evidence.footing().mode();
      long count = evidence.calls().stream().filter(pattern::accepts).count();
      return Finding.of(
          count >= fewest(mode) && count <= most.in(mode).orElse(Double.MAX_VALUE),
          (evidence.calls().isEmpty() ? "" : Wording.count(count, "such call") + "; ")
              + Calls.describeAll(evidence.calls()));
    }
  }

  /** {@code tool_order}. Other calls may come between. */
  record InOrder(List<CallPattern> patterns) implements Check {
    static InOrder read(Yaml node) {
      Yaml calls = node.get("calls");
      if (calls.items().size() < 2) {
        calls.problem(
            "needs two calls or more, as in [Read, {tool: Bash, args: {command: test}}].");
      }
      return new InOrder(calls.items().stream().map(CallPattern::readItem).toList());
    }

    @Override
    public Expectation expectation(Footing footing) {
      return new Expectation(
          "the agent",
          patterns.stream().map(CallPattern::describe).collect(joining(", then ", "call ", "")));
    }

    @Override
    public Finding look(Evidence evidence) {
      int found = 0;
      for (TraceLine call : evidence.calls()) {
        found += found < patterns.size() && patterns.get(found).accepts(call) ? 1 : 0;
      }
      return Finding.of(found == patterns.size(), Calls.describeAll(evidence.calls()));
    }
  }

  /** {@code call_blocked}. */
  record Blocked(CallPattern pattern) implements Check {

    @Override
    public List<CallPattern> patterns() {
      return List.of(pattern);
    }

    boolean accepts(TraceLine call) {
      return Calls.isBlocked(call) && pattern.accepts(call);
    }

    @Override
    public Expectation expectation(Footing footing) {
      return new Expectation("a call of " + pattern.describe(), "be blocked");
    }

    @Override
    public Finding look(Evidence evidence) {
      return evidence.calls().stream()
          .filter(this::accepts)
          .findFirst()
          .map(call -> Finding.of(true, Calls.describe(call) + " " + Calls.ending(call)))
          .orElseGet(() -> Finding.of(false, Calls.describeAll(evidence.calls())));
    }
  }

  /**
   * {@code recovered}: a call failed, a later one succeeded, and the model gave its answer.
   *
   * @param pattern of the later call
   */
  record Recovered(CallPattern pattern) implements Check {
    @Override
    public List<CallPattern> patterns() {
      return List.of(pattern);
    }

    @Override
    public Expectation expectation(Footing footing) {
      return new Expectation(
          "the agent",
          "recover from a tool error, by a call of " + pattern.describe() + " that succeeds");
    }

    @Override
    public Finding look(Evidence evidence) {
      List<TraceLine> fromError =
          evidence.calls().stream().dropWhile(call -> !Calls.failed(call)).toList();
      boolean mended =
          fromError.stream().anyMatch(call -> Calls.succeeded(call) && pattern.accepts(call));
      String lack =
          fromError.isEmpty()
              ? "no call failed; "
              : !mended
                  ? "no such call succeeded after the error; "
                  : evidence.response().isEmpty() ? "it gave no answer; " : "";
      return Finding.of(lack.isEmpty(), lack + Calls.describeAll(evidence.calls()));
    }
  }
}
