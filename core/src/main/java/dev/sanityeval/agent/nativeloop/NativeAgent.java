package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.LoopStats;
import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.agent.TaskPrompt;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.InProcessClient;
import dev.sanityeval.gateway.server.ProviderWaitTimer;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.SpendingCaps;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;

/**
 * The harness's own loop around a bare model. Only its tools run in the trial's sandbox, which has
 * no door.
 */
final class NativeAgent implements Agent {
  /** For each attempt, where the user sets no cap on a trial's requests. */
  private static final long DEFAULT_TURNS = 200;

  /**
   * @param contextWindow in tokens
   */
  record Setup(ModelClient model, int contextWindow) {}

  private final Setup setup;
  private final ResolvedAgent.AgentRuntime runtime;

  NativeAgent(Setup setup, ResolvedAgent.AgentRuntime runtime) {
    this.setup = setup;
    this.runtime = runtime;
  }

  @Override
  public AgentResult agentResult(AgentRequest request, TrialLogs logs) throws IOException {
    SandboxSpec spec =
        SandboxSpec.sealed(request.workspace(), runtime.mounts(), runtime.limits())
            .with(request.installed().mounts());
    SpendingCaps caps =
        request.caps().over(new SpendingCaps(null, null, DEFAULT_TURNS * request.attempts()));
    Attempts attempts;
    try (OutputStream log = logs.log(TrialLogs.AGENT_LOG);
        TraceWriter trace = logs.trace();
        Sandbox sandbox = runtime.backend().open(spec);
        InProcessClient client =
            new InProcessClient(
                runtime.gateway().get(),
                request.adapt(setup.model().endpointConfig(caps, request.timeout())),
                request.budget(),
                logs,
                sandbox.locate(Sandbox.WORKSPACE))) {
      trace.watchFor(request.behaviourDetector(sandbox));
      attempts =
          new Attempts(
              request, new LoopContext(setup, sandbox, client, request.enforcer(), trace, log));
      attempts.run();
    }
    return attempts.agentResult();
  }

  /** The attempts at one task. Each is a new conversation in the same sandbox. */
  private final class Attempts {
    private final AgentRequest request;
    private final LoopContext context;
    private ExitStatus exit = AgentResult.INSTANT.exit();
    private int count;
    private Duration elapsed = Duration.ZERO;
    private Duration credited = Duration.ZERO;
    private LoopStats loopStats = new LoopStats("", 0, Duration.ZERO, Duration.ZERO);

    Attempts(AgentRequest request, LoopContext context) {
      this.request = request;
      this.context = context;
    }

    void run() throws IOException {
      String prompt = TaskPrompt.of(request);
      attempt(prompt);
      // Not where the next attempt would meet the same wall, nor in a sandbox that a limit ended.
      while (count < request.attempts()
          && (exit.succeeded() || exit.reason() == ExitStatus.Reason.TIME_LIMIT)) {
        context.sandbox().endProcesses();
        Optional<String> errors = request.feedback().afterAttempt(count);
        if (errors.isEmpty()) {
          break;
        }
        context.say("\nHARNESS: the public tests failed; attempt %d follows".formatted(count + 1));
        attempt(
            prompt
                + TaskPrompt.again(
                    count + 1, request.attempts(), setup.model().redactor().redact(errors.get())));
      }
      if (exit.reason() == ExitStatus.Reason.TIME_LIMIT) {
        context.client().timedOut();
      }
    }

    private void attempt(String prompt) throws IOException {
      ProviderWaitTimer waitTimer = context.client().waitTimer();
      waitTimer.restart();
      Duration decidedEarlier = context.enforcer().waited();
      AttemptDeadline time =
          new AttemptDeadline(
              request.timeout(),
              () ->
                  waitTimer
                      .credit(request.timeout())
                      .plus(context.enforcer().waited().minus(decidedEarlier)),
              runtime.host().processes());
      AgentLoop loop = new AgentLoop(context, request.installed(), time);
      try {
        loop.run(prompt);
        exit = new ExitStatus(ExitStatus.Reason.EXITED, 0, time.elapsed());
      } catch (AttemptAbortedException e) {
        exit = new ExitStatus(e.reason, 1, time.elapsed());
      }
      count++;
      elapsed = elapsed.plus(exit.elapsed());
      credited = credited.plus(waitTimer.credit(request.timeout()));
      LoopStats last = loop.loopStats();
      loopStats =
          new LoopStats(
              last.answer(),
              loopStats.turns() + last.turns(),
              loopStats.providerTime().plus(last.providerTime()),
              loopStats.toolTime().plus(last.toolTime()));
    }

    /** Final once the line is closed. */
    AgentResult agentResult() {
      GatewayReport gatewayReport =
          context.client().gatewayReport(credited).with(context.trace().behaviour());
      return new AgentResult(
          exit,
          count,
          elapsed,
          gatewayReport,
          gatewayReport.answered(),
          gatewayReport.fault(),
          Optional.of(loopStats));
    }
  }
}
