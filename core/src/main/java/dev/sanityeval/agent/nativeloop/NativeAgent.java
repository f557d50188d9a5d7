package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.agent.Agent;
import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.AgentSession;
import dev.sanityeval.agent.ModelClient;
import dev.sanityeval.agent.ResolvedAgent;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.environment.sandbox.SandboxSpec;
import dev.sanityeval.gateway.server.InProcessClient;
import dev.sanityeval.gateway.trace.TraceWriter;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.SpendingCaps;
import java.io.IOException;
import java.io.OutputStream;

/**
 * The harness's own loop around a bare model. Only its tools run in the trial's sandbox, which has
 * no network.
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
  public AgentResult run(AgentRequest request, TrialLogs logs, AgentSession.Driver driver)
      throws IOException {
    SandboxSpec spec =
        SandboxSpec.sealed(request.workspace(), runtime.mounts(), runtime.limits())
            .with(request.environment().mounts());
    SpendingCaps caps =
        request
            .caps()
            .over(new SpendingCaps(null, null, DEFAULT_TURNS * request.task().maxAttempts()));
    NativeSession session;
    AgentSession.Attempts attempts;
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
      LoopContext context =
          new LoopContext(
              setup, request.environment(), sandbox, client, request.enforcer(), trace, log);
      session = new NativeSession(context, request.timeout(), runtime.host().processes());
      attempts = driver.drive(session);
      if (attempts.timedOut()) {
        client.timedOut();
      }
    }
    return session.result(attempts);
  }
}
