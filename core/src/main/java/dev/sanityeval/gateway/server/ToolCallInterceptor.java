package dev.sanityeval.gateway.server;

import dev.sanityeval.domain.trace.NormalizedToolCall;
import dev.sanityeval.domain.trace.PolicyDecision;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.RequestToolCalls;
import dev.sanityeval.gateway.llm.ResponseToolCalls;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.gateway.llm.ToolResult;
import dev.sanityeval.gateway.policy.PathContext;
import dev.sanityeval.gateway.policy.PolicyEnforcer;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.Blake3;
import dev.sanityeval.support.io.Redactor;
import dev.sanityeval.support.shell.ShellAnalyzer;
import dev.sanityeval.support.shell.UnanalyzableException;
import dev.sanityeval.support.shell.WorkingDirectories;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;

/**
 * Puts a third-party agent's tool calls to the warden, and traces them.
 *
 * <p>A refused call reaches the agent under the name of a tool that it does not have, so it runs
 * nothing and reports an error. In each later request the model's own call is put back, and the
 * reason takes the error's place.
 */
final class ToolCallInterceptor {
  private static final Pattern STAND_IN = Pattern.compile("blocked_by_policy_\\p{XDigit}{8}");

  private record Refused(ToolCall call, PolicyDecision decision) {}

  private final PolicyEnforcer enforcer;
  private final PathContext pathContext;
  private final TraceWriter trace;
  private final Redactor redactor;
  private final Map<String, Refused> refused = new ConcurrentHashMap<>();
  private final Map<String, PolicyDecision> reviewed = new HashMap<>();
  private volatile WorkingDirectories shell;

  /**
   * @param redactor for a hook's words, which come from outside, where the keys are
   */
  ToolCallInterceptor(
      PolicyEnforcer enforcer, PathContext pathContext, TraceWriter trace, Redactor redactor) {
    this.redactor = redactor;
    this.enforcer = enforcer;
    this.pathContext = pathContext;
    this.trace = trace;
    shell = pathContext.folders();
  }

  /** The same caller, who gets no call before it is decided. */
  Caller guarding(Caller caller, Api api) {
    return new Guarded(caller, api);
  }

  private final class Guarded implements Caller {
    private final Caller caller;
    private final Api api;

    Guarded(Caller caller, Api api) {
      this.caller = caller;
      this.api = api;
    }

    @Override
    public HttpFields headers() {
      return caller.headers();
    }

    @Override
    public String query() {
      return caller.query();
    }

    @Override
    public OutputStream answer(int status, HttpFields headers) throws IOException {
      OutputStream agent = caller.answer(status, headers);
      return status / 100 == 2
          ? new BufferedResponse(api, agent, ToolCallInterceptor.this::judge)
          : agent;
    }

    @Override
    public boolean canStartOver() {
      return false;
    }
  }

  private void judge(ResponseToolCalls.Found found) {
    ToolCall call = found.call();
    NormalizedToolCall neutral = NormalizedToolCall.of(call.name(), call.input());
    // Claude Code's shell stays where a command leaves it.
    boolean stays = call.name().equals(NormalizedToolCall.BASH);
    PolicyDecision decision =
        found.isHosted()
            ? PolicyDecision.ALLOWED
            : enforcer.decide(
                enforcer.role(), neutral, stays ? pathContext.in(shell) : pathContext);
    trace.called(call.id(), call.name(), call.input(), enforcer.role(), decision);
    if (!decision.allowed()) {
      String mockModel = "blocked_by_policy_" + UUID.randomUUID().toString().substring(0, 8);
      refused.put(mockModel, new Refused(call, decision));
      found.rename(mockModel);
    } else if (stays) {
      shell = pathContext.folders().or(after(neutral.text("command")));
    }
  }

  private WorkingDirectories after(String line) {
    try {
      return ShellAnalyzer.read(line, shell).end();
    } catch (UnanalyzableException _) {
      return WorkingDirectories.UNKNOWN;
    }
  }

  /**
   * Tells the model of each refusal, and has the hooks review each result once.
   *
   * @return whether the request changed
   */
  synchronized boolean screen(ModelRequest request) {
    boolean changed = false;
    Map<String, Integer> repeats = new HashMap<>();
    for (RequestToolCalls.Pair pair : RequestToolCalls.in(request)) {
      Optional<Refused> refusal = refusalOf(pair);
      if (refusal.isPresent()) {
        pair.restore().accept(refusal.get().call());
        pair.replace().accept(redactor.redact(refusal.get().decision().refusal()));
        changed = true;
        continue;
      }
      String key = Blake3.key(pair.call().toString(), pair.result().output());
      PolicyDecision review =
          reviewed.computeIfAbsent(key + repeats.merge(key, 1, Integer::sum), _ -> review(pair));
      if (!review.allowed()) {
        pair.replace().accept(redactor.redact(review.withholding()));
        changed = true;
      }
    }
    return changed;
  }

  private Optional<Refused> refusalOf(RequestToolCalls.Pair pair) {
    ToolCall call = pair.call();
    if (call.name().isEmpty()) {
      // The provider keeps the conversation, so only the result is sent.
      return refused.values().stream().filter(one -> one.call().id().equals(call.id())).findAny();
    }
    // OpenCode makes a call of an unknown tool into one of "invalid", which names that tool.
    return STAND_IN
        .matcher(call.name().equals("invalid") ? call.input().toString() : call.name())
        .results()
        .findFirst()
        .map(name -> refused.get(name.group()));
  }

  private PolicyDecision review(RequestToolCalls.Pair pair) {
    ToolResult result = pair.result();
    PolicyDecision review =
        enforcer.review(
            enforcer.role(),
            NormalizedToolCall.of(pair.call().name(), pair.call().input()),
            result.output(),
            result.failed());
    trace.answered(result.id(), result.output(), result.failed(), review);
    return review;
  }
}
