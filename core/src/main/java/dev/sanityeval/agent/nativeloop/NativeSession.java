package dev.sanityeval.agent.nativeloop;

import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.AgentSession;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.ProviderWaitTimer;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.time.Duration;

/** The native agent in one trial's sandbox. Each prompt starts a new conversation. */
final class NativeSession implements AgentSession {
  private final LoopContext context;
  private final Duration timeout;
  private final Processes processes;
  private Duration credited = Duration.ZERO;

  NativeSession(LoopContext context, Duration timeout, Processes processes) {
    this.context = context;
    this.timeout = timeout;
    this.processes = processes;
  }

  @Override
  public ExitStatus send(String prompt) throws IOException {
    ProviderWaitTimer waitTimer = context.client().waitTimer();
    waitTimer.restart();
    Duration decidedEarlier = context.enforcer().waited();
    AttemptDeadline deadline =
        new AttemptDeadline(
            timeout,
            () -> waitTimer.credit(timeout).plus(context.enforcer().waited().minus(decidedEarlier)),
            processes);
    try {
      new AgentLoop(context, deadline).run(prompt);
      return new ExitStatus(ExitStatus.Reason.EXITED, 0, deadline.elapsed());
    } catch (AttemptAbortedException e) {
      return new ExitStatus(e.reason, 1, deadline.elapsed());
    } finally {
      credited = credited.plus(waitTimer.credit(timeout));
    }
  }

  @Override
  public boolean canReachModel() {
    GatewayReport report = context.client().gatewayReport(credited);
    return report.cutoff().isEmpty()
        && report.fault().filter(fault -> fault.kind().isProviders()).isEmpty();
  }

  @Override
  public void endProcesses() throws IOException {
    context.sandbox().endProcesses();
  }

  @Override
  public void log(String line) throws IOException {
    context.log(line);
  }

  /** Final once the client is closed. */
  AgentResult result(Attempts attempts) {
    return AgentResult.of(
        attempts, context.client().gatewayReport(credited).with(context.trace().behaviour()));
  }
}
