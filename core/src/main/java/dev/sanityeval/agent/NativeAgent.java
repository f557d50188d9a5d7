package dev.sanityeval.agent;

import dev.sanityeval.config.Caps;
import dev.sanityeval.gateway.DirectLine;
import dev.sanityeval.gateway.Traffic;
import dev.sanityeval.gateway.Waiting;
import dev.sanityeval.sandbox.Exit;
import dev.sanityeval.sandbox.Sandbox;
import dev.sanityeval.sandbox.SandboxSpec;
import dev.sanityeval.trace.Records;
import dev.sanityeval.trace.Trace;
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
  record Setup(BareModel model, int contextWindow) {}

  private final Setup setup;
  private final Contestant.Venue venue;

  NativeAgent(Setup setup, Contestant.Venue venue) {
    this.setup = setup;
    this.venue = venue;
  }

  @Override
  public Work work(Assignment assignment, Records records) throws IOException {
    SandboxSpec spec =
        SandboxSpec.sealed(assignment.workspace(), venue.mounts(), venue.limits())
            .with(assignment.kit().mounts());
    Caps caps = assignment.caps().over(new Caps(null, null, DEFAULT_TURNS * assignment.attempts()));
    Attempts attempts;
    try (OutputStream log = records.log(Records.AGENT_LOG);
        Trace trace = records.trace();
        Sandbox sandbox = venue.backend().open(spec);
        DirectLine line =
            new DirectLine(
                venue.gateway().get(),
                assignment.adapt(setup.model().terms(caps, assignment.timeout())),
                assignment.budget(),
                records,
                sandbox.locate(Sandbox.WORKSPACE))) {
      trace.watchFor(assignment.habits(sandbox));
      attempts =
          new Attempts(
              assignment, new Stage(setup, sandbox, line, assignment.warden(), trace, log));
      attempts.run();
    }
    return attempts.work();
  }

  /** The attempts at one task. Each is a new conversation in the same sandbox. */
  private final class Attempts {
    private final Assignment assignment;
    private final Stage stage;
    private Exit exit = Work.INSTANT.exit();
    private int count;
    private Duration elapsed = Duration.ZERO;
    private Duration credited = Duration.ZERO;
    private Recap recap = new Recap("", 0, Duration.ZERO, Duration.ZERO);

    Attempts(Assignment assignment, Stage stage) {
      this.assignment = assignment;
      this.stage = stage;
    }

    void run() throws IOException {
      String prompt = Prompt.of(assignment);
      attempt(prompt);
      // Not where the next attempt would meet the same wall, nor in a sandbox that a limit ended.
      while (count < assignment.attempts()
          && (exit.succeeded() || exit.ending() == Exit.Ending.TIME_LIMIT)) {
        stage.sandbox().endProcesses();
        Optional<String> errors = assignment.examiner().examine(count);
        if (errors.isEmpty()) {
          break;
        }
        stage.say("\nHARNESS: the public tests failed; attempt %d follows".formatted(count + 1));
        attempt(
            prompt
                + Prompt.again(
                    count + 1,
                    assignment.attempts(),
                    setup.model().redactor().redact(errors.get())));
      }
      if (exit.ending() == Exit.Ending.TIME_LIMIT) {
        stage.line().timedOut();
      }
    }

    private void attempt(String prompt) throws IOException {
      Waiting waiting = stage.line().waiting();
      waiting.restart();
      Duration decidedEarlier = stage.warden().waited();
      Allotment time =
          new Allotment(
              assignment.timeout(),
              () ->
                  waiting
                      .credit(assignment.timeout())
                      .plus(stage.warden().waited().minus(decidedEarlier)),
              venue.host().processes());
      Loop loop = new Loop(stage, assignment.kit(), time);
      try {
        loop.run(prompt);
        exit = new Exit(Exit.Ending.EXITED, 0, time.elapsed());
      } catch (Stopped e) {
        exit = new Exit(e.ending, 1, time.elapsed());
      }
      count++;
      elapsed = elapsed.plus(exit.elapsed());
      credited = credited.plus(waiting.credit(assignment.timeout()));
      Recap last = loop.recap();
      recap =
          new Recap(
              last.answer(),
              recap.turns() + last.turns(),
              recap.providerTime().plus(last.providerTime()),
              recap.toolTime().plus(last.toolTime()));
    }

    /** Final once the line is closed. */
    Work work() {
      Traffic traffic = stage.line().traffic(credited).with(stage.trace().behaviour());
      return new Work(
          exit, count, elapsed, traffic, traffic.answered(), traffic.fault(), Optional.of(recap));
    }
  }
}
