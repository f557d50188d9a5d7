package dev.sanityeval.agent;

import dev.sanityeval.model.Message;
import dev.sanityeval.model.ToolCall;
import dev.sanityeval.policy.Site;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.toolchain.Kit;
import dev.sanityeval.trace.Decision;
import dev.sanityeval.trace.NeutralCall;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes each tool call of the native agent through the policy, the sandbox and the trace. */
final class Dispatcher {
  /** A role's rules may name the role itself. */
  private static final int DEEPEST = 4;

  /**
   * The agent or a sub-agent.
   *
   * @param role null for the policy's top level
   * @param depth 0 for the agent itself
   */
  record Actor(@Nullable String role, int depth) {
    /** What its lines in the log begin with. */
    String tag() {
      return role == null ? "" : "[" + role + "] ";
    }
  }

  /** Holds a sub-agent's conversation, and gives its last words. */
  interface Delegate {
    String run(Actor actor, String prompt) throws IOException, Stopped;
  }

  private final Stage stage;
  private final Delegate delegate;
  private final Redactor redactor;
  private final ToolBench bench;
  private final FileTools files;
  private final Site site;

  Dispatcher(Stage stage, Kit kit, Allotment time, Delegate delegate) {
    this.stage = stage;
    this.delegate = delegate;
    redactor = stage.setup().model().redactor().withoutPlainWords();
    bench = new ToolBench(stage.sandbox(), kit, time, redactor);
    files = new FileTools(bench, redactor);
    site = Site.inside(stage.sandbox());
  }

  /** The time that commands have taken in the sandbox. */
  Duration toolTime() {
    return bench.spent();
  }

  List<String> rolesFor(Actor actor) {
    return actor.depth() < DEEPEST ? stage.warden().startableBy(actor.role()) : List.of();
  }

  List<Tool> toolsFor(Actor actor) {
    return Stream.of(Tool.values())
        .filter(tool -> tool != Tool.AGENT || !rolesFor(actor).isEmpty())
        .toList();
  }

  /**
   * @param room about how many bytes the result may have
   */
  Message.Result carryOut(ToolCall call, Actor actor, int room) throws IOException, Stopped {
    stage.say(actor.tag() + "> " + call.name() + " " + call.input());
    ToolBench.Outcome outcome = supervise(call, actor, room);
    stage.say(outcome.output().indent(2).stripTrailing());
    return new Message.Result(call, outcome.output(), outcome.failed());
  }

  private ToolBench.Outcome supervise(ToolCall call, Actor actor, int room)
      throws IOException, Stopped {
    String id = UUID.randomUUID().toString();
    Trace trace = stage.trace();
    Tool tool;
    ObjectNode arguments;
    try {
      tool = Tool.named(call.name(), toolsFor(actor));
      arguments = tool.arguments(call.input());
    } catch (Misuse e) {
      trace.called(id, call.name(), call.input(), actor.role(), Decision.ALLOWED);
      trace.answered(id, e.outcome().output(), true);
      return e.outcome();
    }
    // What is decided is what runs: the checked arguments, and not the model's own text.
    NeutralCall neutral = NeutralCall.of(tool.title(), arguments);
    Decision decision = stage.warden().decide(actor.role(), neutral, site);
    trace.called(id, tool.title(), arguments, actor.role(), decision);
    if (!decision.allowed()) {
      return told(decision.refusal(), room);
    }
    ToolBench.Outcome outcome;
    try {
      outcome = run(tool, arguments, actor, room);
    } catch (Misuse e) {
      outcome = e.outcome();
    }
    Decision review =
        stage.warden().review(actor.role(), neutral, outcome.output(), outcome.failed());
    trace.answered(id, outcome.output(), outcome.failed(), review);
    return review.allowed() ? outcome : told(review.withholding(), room);
  }

  /** A hook's words come from outside, where the keys are. */
  private ToolBench.Outcome told(String text, int room) {
    return new ToolBench.Outcome(Wording.shorten(redactor.redact(text), room), true);
  }

  private ToolBench.Outcome run(Tool tool, JsonNode arguments, Actor actor, int room)
      throws IOException, Stopped, Misuse {
    return switch (tool) {
      case BASH -> bench.bash(arguments, room);
      case READ -> new ToolBench.Outcome(files.read(arguments, room), false);
      case WRITE -> new ToolBench.Outcome(files.write(arguments), false);
      case EDIT -> new ToolBench.Outcome(files.edit(arguments), false);
      case AGENT -> new ToolBench.Outcome(Wording.shorten(start(arguments, actor), room), false);
    };
  }

  private String start(JsonNode arguments, Actor parent) throws IOException, Stopped, Misuse {
    String role = arguments.path("role").asString();
    String prompt = arguments.path("prompt").asString();
    List<String> roles = rolesFor(parent);
    if (!roles.contains(role)) {
      throw new Misuse(
          roles.isEmpty()
              ? "You can start no sub-agent. Do the work yourself."
              : "There is no role \"%s\" for you to start. You may start: %s."
                  .formatted(Wording.shorten(role, 100), String.join(", ", roles)));
    }
    if (prompt.isBlank()) {
      throw new Misuse("prompt is empty. Say what the sub-agent is to do.");
    }
    String report = delegate.run(new Actor(role, parent.depth() + 1), prompt);
    return report.isBlank() ? "(the sub-agent ended with no report)" : report;
  }
}
