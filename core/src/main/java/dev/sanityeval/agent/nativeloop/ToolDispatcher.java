package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.domain.trace.PolicyDecision;
import dev.sanityeval.gateway.llm.ChatMessage;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.gateway.policy.PathContext;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Redactor;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Takes each tool call of the native agent through the policy, the sandbox and the trace. */
final class ToolDispatcher {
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
    String run(Actor actor, String prompt) throws IOException, AttemptAbortedException;
  }

  private final LoopContext context;
  private final Delegate delegate;
  private final Redactor redactor;
  private final CommandRunner runner;
  private final FileTools files;
  private final PathContext pathContext;

  ToolDispatcher(LoopContext context, AttemptDeadline time, Delegate delegate) {
    this.context = context;
    this.delegate = delegate;
    redactor = context.setup().model().redactor().withoutPlainWords();
    runner = new CommandRunner(context.sandbox(), context.environment(), time, redactor);
    files = new FileTools(runner, redactor);
    pathContext = PathContext.inside(context.sandbox());
  }

  /** The time that commands have taken in the sandbox. */
  List<String> rolesFor(Actor actor) {
    return actor.depth() < DEEPEST ? context.enforcer().startableBy(actor.role()) : List.of();
  }

  List<NativeTool> toolsFor(Actor actor) {
    return Stream.of(NativeTool.values())
        .filter(tool -> tool != NativeTool.AGENT || !rolesFor(actor).isEmpty())
        .toList();
  }

  /**
   * @param room about how many bytes the result may have
   */
  ChatMessage.Result carryOut(ToolCall call, Actor actor, int room)
      throws IOException, AttemptAbortedException {
    context.log(actor.tag() + "> " + call.name() + " " + call.input());
    CommandRunner.Outcome outcome = supervise(call, actor, room);
    context.log(outcome.output().indent(2).stripTrailing());
    return new ChatMessage.Result(call, outcome.output(), outcome.failed());
  }

  private CommandRunner.Outcome supervise(ToolCall call, Actor actor, int room)
      throws IOException, AttemptAbortedException {
    String id = UUID.randomUUID().toString();
    TraceWriter trace = context.trace();
    NativeTool tool;
    ObjectNode arguments;
    try {
      tool = NativeTool.named(call.name(), toolsFor(actor));
      arguments = tool.arguments(call.input());
    } catch (InvalidToolCallException e) {
      trace.called(id, call.name(), call.input(), actor.role(), PolicyDecision.ALLOWED);
      trace.answered(id, e.outcome().output(), true);
      return e.outcome();
    }
    // What is decided is what runs: the checked arguments, and not the model's own text.
    NormalizedToolCall neutral = NormalizedToolCall.of(tool.title(), arguments);
    PolicyDecision decision = context.enforcer().decide(actor.role(), neutral, pathContext);
    trace.called(id, tool.title(), arguments, actor.role(), decision);
    if (!decision.allowed()) {
      return told(decision.refusal(), room);
    }
    CommandRunner.Outcome outcome;
    try {
      outcome = run(tool, arguments, actor, room);
    } catch (InvalidToolCallException e) {
      outcome = e.outcome();
    }
    PolicyDecision review =
        context.enforcer().review(actor.role(), neutral, outcome.output(), outcome.failed());
    trace.answered(id, outcome.output(), outcome.failed(), review);
    return review.allowed() ? outcome : told(review.withholding(), room);
  }

  /** A hook's words come from outside, where the keys are. */
  private CommandRunner.Outcome told(String text, int room) {
    return new CommandRunner.Outcome(Wording.shorten(redactor.redact(text), room), true);
  }

  private CommandRunner.Outcome run(NativeTool tool, JsonNode arguments, Actor actor, int room)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    return switch (tool) {
      case BASH -> runner.bash(arguments, room);
      case READ -> new CommandRunner.Outcome(files.read(arguments, room), false);
      case WRITE -> new CommandRunner.Outcome(files.write(arguments), false);
      case EDIT -> new CommandRunner.Outcome(files.edit(arguments), false);
      case AGENT ->
          new CommandRunner.Outcome(Wording.shorten(start(arguments, actor), room), false);
    };
  }

  private String start(JsonNode arguments, Actor parent)
      throws IOException, AttemptAbortedException, InvalidToolCallException {
    String role = arguments.path("role").asString();
    String prompt = arguments.path("prompt").asString();
    List<String> roles = rolesFor(parent);
    if (!roles.contains(role)) {
      throw new InvalidToolCallException(
          roles.isEmpty()
              ? "You can start no sub-agent. Do the work yourself."
              : "There is no role \"%s\" for you to start. You may start: %s."
                  .formatted(Wording.shorten(role, 100), String.join(", ", roles)));
    }
    if (prompt.isBlank()) {
      throw new InvalidToolCallException("prompt is empty. Say what the sub-agent is to do.");
    }
    String report = delegate.run(new Actor(role, parent.depth() + 1), prompt);
    return report.isBlank() ? "(the sub-agent ended with no report)" : report;
  }
}
