package dev.sanityeval.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.gateway.Door;
import dev.sanityeval.gateway.Traffic;
import dev.sanityeval.policy.Site;
import dev.sanityeval.problem.EnvironmentException;
import dev.sanityeval.process.Shell;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Invocation;
import dev.sanityeval.sandbox.Minder;
import dev.sanityeval.sandbox.Sandbox;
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
final class Sitting implements Minder {
  /** How long a CLI may stay, silent, after its closing event. */
  private static final Duration LINGER = Duration.ofSeconds(10);

  private final Launch launch;
  private final Install install;
  private final Assignment assignment;
  private final Sandbox sandbox;
  private final Door door;
  private final Optional<Login.Copy> login;
  private final OutputStream log;
  private final EventReader events;
  private final Placeholders placeholders;
  private Exit exit = Work.INSTANT.exit();
  private int attempts;
  private Duration elapsed = Duration.ZERO;
  private Duration credited = Duration.ZERO;
  private Duration decidedEarlier = Duration.ZERO;

  Sitting(
      Launch launch,
      Install install,
      Assignment assignment,
      Sandbox sandbox,
      Door door,
      Optional<Login.Copy> login,
      OutputStream log) {
    this.launch = launch;
    this.install = install;
    this.assignment = assignment;
    this.sandbox = sandbox;
    this.door = door;
    this.login = login;
    this.log = log;
    events = new EventReader(launch.settings().events(), log);
    Map<String, String> values = new HashMap<>(launch.values());
    values.put(Placeholders.GATEWAY, sandbox.doorUrl());
    values.put(Placeholders.TOKEN, door.token());
    placeholders = new Placeholders(values);
  }

  void run(Map<String, String> proxies) throws IOException {
    door.guard(
        assignment.warden(),
        Site.outside(
            assignment.workspace(),
            sandbox.locate(Sandbox.WORKSPACE),
            sandbox.locate(Sandbox.HOME)),
        launch.redactor().withoutPlainWords());
    door.admit(URI.create(sandbox.doorUrl()), assignment.habits(sandbox));
    furnishHome();
    String prompt = Prompt.of(assignment, launch);
    attempt(prompt, proxies);
    while (mayTryAgain()) {
      sandbox.endProcesses();
      Optional<String> errors = assignment.examiner().examine(attempts);
      if (errors.isEmpty()) {
        break;
      }
      log.write(
          "\nHARNESS: the agent %s and the public tests failed; attempt %d follows\n"
              .formatted(exit.describe(), attempts + 1)
              .getBytes(UTF_8));
      attempt(prompt + Prompt.again(attempts + 1, assignment.attempts(), errors.get()), proxies);
    }
    if (exit.ending() == Exit.Ending.TIME_LIMIT) {
      door.timedOut();
    }
  }

  private void furnishHome() throws IOException {
    StringBuilder script = new StringBuilder();
    String inFolder = "mkdir -p \"$(dirname %1$s)\" && ";
    placeholders
        .fill(launch.access().files())
        .forEach((path, text) ->
            script.append(
                (inFolder + "printf %%s %2$s > %1$s\n")
                    .formatted(Shell.quote("./" + path), Shell.quote(text))));
    launch
        .skillsLink()
        .ifPresent(path ->
            script.append(
                (inFolder + "ln -s %2$s %1$s\n")
                    .formatted(
                        Shell.quote("./" + path),
                        Shell.quote(sandbox.locate(Sandbox.WORKSPACE) + "/" + Skills.FOLDER))));
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    if (!script.isEmpty()
        && !sandbox
            .run(
                Invocation.of(List.of("/bin/sh", "-e"), Duration.ofMinutes(1))
                    .withInput("cd; umask 077\n" + script),
                said)
            .succeeded()) {
      throw new EnvironmentException(
          "agent_not_started",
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
        assignment
            .kit()
            .invocation(sandbox, command, assignment.timeout())
            .withPath(install.path())
            .withVariables(placeholders.fill(launch.access().variables()))
            .withVariables(proxies)
            .withInput(launch.arguments().contains(Placeholders.PROMPT) ? "" : prompt)
            .withMinder(this);
    events.restart();
    door.waiting().restart();
    decidedEarlier = assignment.warden().waited();
    exit = sandbox.run(invocation, events);
    if (exit.ending() == Exit.Ending.NOT_STARTED) {
      throw new EnvironmentException(
          "agent_not_started",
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
            ? door.isProviderFailing()
            : events.fault().filter(fault -> fault.kind().isProviders()).isPresent();
    return attempts < assignment.attempts()
        && EnumSet.of(Exit.Ending.EXITED, Exit.Ending.TIME_LIMIT, Exit.Ending.HALTED)
            .contains(exit.ending())
        && !failing
        && !door.isShut();
  }

  private boolean isMetered() {
    return launch.access().upstream().isPresent();
  }

  @Override
  public boolean callsHalt() {
    login.ifPresent(copy -> copy.sync(false));
    boolean lingers =
        events.lingering().compareTo(LINGER) >= 0 && door.idle().compareTo(LINGER) >= 0;
    return lingers || (isMetered() ? door.isShut() : events.isHopeless());
  }

  @Override
  public Duration credit() {
    return door.waiting()
        .credit(assignment.timeout())
        .plus(assignment.warden().waited().minus(decidedEarlier));
  }

  /** Final once the door is closed. */
  Work work() {
    Traffic traffic = door.traffic(credited);
    return new Work(
        exit,
        attempts,
        elapsed,
        traffic,
        isMetered() ? traffic.answered() : events.answered(),
        isMetered() ? traffic.fault() : events.fault(),
        Optional.empty());
  }
}
