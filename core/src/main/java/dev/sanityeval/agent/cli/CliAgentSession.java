package dev.sanityeval.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.agent.AgentRequest;
import dev.sanityeval.agent.AgentResult;
import dev.sanityeval.agent.Skills;
import dev.sanityeval.agent.TaskPrompt;
import dev.sanityeval.domain.trial.ExitStatus;
import dev.sanityeval.environment.sandbox.CommandMonitor;
import dev.sanityeval.environment.sandbox.Invocation;
import dev.sanityeval.environment.sandbox.Sandbox;
import dev.sanityeval.gateway.policy.PathContext;
import dev.sanityeval.gateway.server.GatewayReport;
import dev.sanityeval.gateway.server.TrialEndpoint;
import dev.sanityeval.support.errors.EnvironmentException;
import dev.sanityeval.support.errors.FailureKind;
import dev.sanityeval.support.process.ShellQuoting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A program's attempts at one task, in one sandbox, and the watch that is kept on them. */
final class CliAgentSession implements CommandMonitor {
  /** How long a CLI may stay, silent, after its closing event. */
  private static final Duration LINGER = Duration.ofSeconds(10);

  private final LaunchSpec launch;
  private final CliInstall install;
  private final AgentRequest request;
  private final Sandbox sandbox;
  private final TrialEndpoint endpoint;
  private final Optional<SubscriptionLogin.Copy> login;
  private final OutputStream log;
  private final CliEventReader events;
  private final Placeholders placeholders;
  private ExitStatus exit = AgentResult.INSTANT.exit();
  private int attempts;
  private Duration elapsed = Duration.ZERO;
  private Duration credited = Duration.ZERO;
  private Duration decidedEarlier = Duration.ZERO;

  CliAgentSession(
      LaunchSpec launch,
      CliInstall install,
      AgentRequest request,
      Sandbox sandbox,
      TrialEndpoint endpoint,
      Optional<SubscriptionLogin.Copy> login,
      OutputStream log) {
    this.launch = launch;
    this.install = install;
    this.request = request;
    this.sandbox = sandbox;
    this.endpoint = endpoint;
    this.login = login;
    this.log = log;
    events = new CliEventReader(launch.settings().events(), log);
    Map<String, String> values = new HashMap<>(launch.values());
    values.put(Placeholders.GATEWAY, sandbox.gatewayUrl());
    values.put(Placeholders.TOKEN, endpoint.token());
    placeholders = new Placeholders(values);
  }

  void run(Map<String, String> proxies) throws IOException {
    endpoint.guard(
        request.enforcer(),
        PathContext.outside(
            request.workspace(), sandbox.locate(Sandbox.WORKSPACE), sandbox.locate(Sandbox.HOME)),
        launch.redactor().withoutPlainWords());
    endpoint.open(URI.create(sandbox.gatewayUrl()), request.behaviourDetector(sandbox));
    writeHomeFiles();
    String prompt = TaskPrompt.of(request, launch);
    attempt(prompt, proxies);
    while (mayTryAgain()) {
      sandbox.endProcesses();
      Optional<String> errors = request.feedback().afterAttempt(attempts);
      if (errors.isEmpty()) {
        break;
      }
      log.write(
          "\nHARNESS: the agent %s and the public tests failed; attempt %d follows\n"
              .formatted(exit.describe(), attempts + 1)
              .getBytes(UTF_8));
      attempt(prompt + TaskPrompt.again(attempts + 1, request.attempts(), errors.get()), proxies);
    }
    if (exit.reason() == ExitStatus.Reason.TIME_LIMIT) {
      endpoint.timedOut();
    }
  }

  private void writeHomeFiles() throws IOException {
    StringBuilder script = new StringBuilder();
    String inFolder = "mkdir -p \"$(dirname %1$s)\" && ";
    placeholders
        .fill(launch.access().files())
        .forEach((path, text) ->
            script.append(
                (inFolder + "printf %%s %2$s > %1$s\n")
                    .formatted(ShellQuoting.quote("./" + path), ShellQuoting.quote(text))));
    launch
        .skillsLink()
        .ifPresent(path ->
            script.append(
                (inFolder + "ln -s %2$s %1$s\n")
                    .formatted(
                        ShellQuoting.quote("./" + path),
                        ShellQuoting.quote(
                            sandbox.locate(Sandbox.WORKSPACE) + "/" + Skills.FOLDER))));
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    if (!script.isEmpty()
        && !sandbox
            .run(
                Invocation.of(List.of("/bin/sh", "-e"), Duration.ofMinutes(1))
                    .withInput("cd; umask 077\n" + script),
                said)
            .succeeded()) {
      throw new EnvironmentException(
          FailureKind.AGENT_NOT_STARTED,
          "The agent's files could not be written to its HOME.",
          said.toString(UTF_8));
    }
  }

  private void attempt(String prompt, Map<String, String> proxies) throws IOException {
    List<String> command = new ArrayList<>(install.command());
    launch
        .arguments()
        .forEach(argument ->
            command.add(
                argument.equals(Placeholders.PROMPT)
                    ? asArgument(prompt)
                    : placeholders.fill(argument)));
    Invocation invocation =
        request
            .installed()
            .invocation(sandbox, command, request.timeout())
            .withPath(install.path())
            .withVariables(placeholders.fill(launch.access().variables()))
            .withVariables(proxies)
            .withInput(launch.arguments().contains(Placeholders.PROMPT) ? "" : prompt)
            .withMonitor(this);
    events.restart();
    endpoint.waitTimer().restart();
    decidedEarlier = request.enforcer().waited();
    exit = sandbox.run(invocation, events);
    if (exit.reason() == ExitStatus.Reason.NOT_STARTED) {
      throw new EnvironmentException(
          FailureKind.AGENT_NOT_STARTED,
          "The agent's program %s could not be started. Check that it runs on this machine."
              .formatted(command.getFirst()));
    }
    attempts++;
    elapsed = elapsed.plus(exit.elapsed());
    credited = credited.plus(credit());
  }

  /** A case's prompt may start with a dash, and must not be taken for a flag. */
  private static String asArgument(String prompt) {
    return prompt.startsWith("-") ? " " + prompt : prompt;
  }

  /** Not where the next attempt would meet the same wall, nor in a sandbox that a limit ended. */
  private boolean mayTryAgain() {
    boolean failing =
        isMetered()
            ? endpoint.isProviderFailing()
            : events.fault().filter(fault -> fault.kind().isProviders()).isPresent();
    return attempts < request.attempts()
        && EnumSet.of(
                ExitStatus.Reason.EXITED, ExitStatus.Reason.TIME_LIMIT, ExitStatus.Reason.HALTED)
            .contains(exit.reason())
        && !failing
        && !endpoint.isBlocked();
  }

  private boolean isMetered() {
    return launch.access().upstream().isPresent();
  }

  @Override
  public boolean shouldStop() {
    login.ifPresent(copy -> copy.sync(false));
    boolean lingers =
        events.lingering().compareTo(LINGER) >= 0 && endpoint.idle().compareTo(LINGER) >= 0;
    return lingers || (isMetered() ? endpoint.isBlocked() : events.isHopeless());
  }

  @Override
  public Duration credit() {
    return endpoint
        .waitTimer()
        .credit(request.timeout())
        .plus(request.enforcer().waited().minus(decidedEarlier));
  }

  /** Final once the door is closed. */
  AgentResult agentResult() {
    GatewayReport gatewayReport = endpoint.gatewayReport(credited);
    return new AgentResult(
        exit,
        attempts,
        elapsed,
        gatewayReport,
        isMetered() ? gatewayReport.answered() : events.answered(),
        isMetered() ? gatewayReport.fault() : events.fault(),
        Optional.empty());
  }
}
