package dev.sanityeval.gateway;

import dev.sanityeval.config.Api;
import dev.sanityeval.model.AnswerCalls;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.PastCalls;
import dev.sanityeval.model.ToolCall;
import dev.sanityeval.model.ToolResult;
import dev.sanityeval.policy.Site;
import dev.sanityeval.policy.Warden;
import dev.sanityeval.shell.Folders;
import dev.sanityeval.shell.ShellLine;
import dev.sanityeval.shell.Unclear;
import dev.sanityeval.storage.Blake3;
import dev.sanityeval.trace.Decision;
import dev.sanityeval.trace.NeutralCall;
import dev.sanityeval.trace.Redactor;
import dev.sanityeval.trace.Trace;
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
final class Checkpoint {
  private static final Pattern STAND_IN = Pattern.compile("blocked_by_policy_\\p{XDigit}{8}");

  private record Refused(ToolCall call, Decision decision) {}

  private final Warden warden;
  private final Site site;
  private final Trace trace;
  private final Redactor redactor;
  private final Map<String, Refused> refused = new ConcurrentHashMap<>();
  private final Map<String, Decision> reviewed = new HashMap<>();
  private volatile Folders shell;

  /**
   * @param redactor for a hook's words, which come from outside, where the keys are
   */
  Checkpoint(Warden warden, Site site, Trace trace, Redactor redactor) {
    this.redactor = redactor;
    this.warden = warden;
    this.site = site;
    this.trace = trace;
    shell = site.folders();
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
      return status / 100 == 2 ? new HeldAnswer(api, agent, Checkpoint.this::judge) : agent;
    }

    @Override
    public boolean canStartOver() {
      return false;
    }
  }

  private void judge(AnswerCalls.Found found) {
    ToolCall call = found.call();
    NeutralCall neutral = NeutralCall.of(call.name(), call.input());
    // Claude Code's shell stays where a command leaves it.
    boolean stays = call.name().equals(NeutralCall.BASH);
    Decision decision =
        found.isHosted()
            ? Decision.ALLOWED
            : warden.decide(warden.role(), neutral, stays ? site.in(shell) : site);
    trace.called(call.id(), call.name(), call.input(), warden.role(), decision);
    if (!decision.allowed()) {
      String standIn = "blocked_by_policy_" + UUID.randomUUID().toString().substring(0, 8);
      refused.put(standIn, new Refused(call, decision));
      found.rename(standIn);
    } else if (stays) {
      shell = site.folders().or(after(neutral.text("command")));
    }
  }

  private Folders after(String line) {
    try {
      return ShellLine.read(line, shell).end();
    } catch (Unclear _) {
      return Folders.UNKNOWN;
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
    for (PastCalls.Pair pair : PastCalls.in(request)) {
      Optional<Refused> refusal = refusalOf(pair);
      if (refusal.isPresent()) {
        pair.restore().accept(refusal.get().call());
        pair.replace().accept(redactor.redact(refusal.get().decision().refusal()));
        changed = true;
        continue;
      }
      String key = Blake3.key(pair.call().toString(), pair.result().output());
      Decision review =
          reviewed.computeIfAbsent(key + repeats.merge(key, 1, Integer::sum), _ -> review(pair));
      if (!review.allowed()) {
        pair.replace().accept(redactor.redact(review.withholding()));
        changed = true;
      }
    }
    return changed;
  }

  private Optional<Refused> refusalOf(PastCalls.Pair pair) {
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

  private Decision review(PastCalls.Pair pair) {
    ToolResult result = pair.result();
    Decision review =
        warden.review(
            warden.role(),
            NeutralCall.of(pair.call().name(), pair.call().input()),
            result.output(),
            result.failed());
    trace.answered(result.id(), result.output(), result.failed(), review);
    return review;
  }
}
