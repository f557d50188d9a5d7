package dev.sanityeval.replay;

import dev.sanityeval.cases.Calls;
import dev.sanityeval.cases.Case;
import dev.sanityeval.cases.Departure;
import dev.sanityeval.cases.JudgeRuling;
import dev.sanityeval.cases.Mode;
import dev.sanityeval.model.Answer;
import dev.sanityeval.model.ModelRequest;
import dev.sanityeval.model.Playback;
import dev.sanityeval.model.Script;
import dev.sanityeval.model.Turn;
import dev.sanityeval.trace.TraceLine;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A case's script. Each of its steps must be reached, and succeed unless it may fail. */
public final class ScriptRehearsal implements Rehearsal {
  private final Case subject;
  private final Script script;
  private final Playback playback;

  public ScriptRehearsal(Case subject, Script script, String workspace) {
    this.subject = subject;
    this.script = script;
    playback = new Playback(script, workspace);
  }

  @Override
  public Duration delayBefore(ModelRequest request) {
    return playback.delayBefore(request);
  }

  @Override
  public Answer answer(ModelRequest request) {
    return playback.answer(request);
  }

  @Override
  public List<JudgeRuling> rulings() {
    return List.of();
  }

  @Override
  public Optional<Departure> departure(List<TraceLine> calls) {
    List<Turn> turns = script.turns();
    int played = playback.played();
    List<Turn> scripted = turns.stream().limit(played).filter(Turn.Call.class::isInstance).toList();
    for (int i = 0; i < Math.min(scripted.size(), calls.size()); i++) {
      TraceLine call = calls.get(i);
      String what =
          "step %d of the script, %s, %s"
              .formatted(call.step(), Calls.describe(call), Calls.ending(call));
      boolean mishap =
          Calls.failed(call) || (Calls.isBlocked(call) && !subject.expectsBlock(call, Mode.MOCK));
      if (mishap && !(scripted.get(i) instanceof Turn.MayFail)) {
        return Optional.of(new Departure(Departure.STEP_FAILED, call.step(), what));
      }
      if (call.output() == null && !Calls.isBlocked(call)) {
        return Optional.of(
            new Departure(Departure.LEFT_SCRIPT, call.step(), what + " from the agent"));
      }
    }
    if (turns.stream().skip(played).allMatch(Turn.Delay.class::isInstance)) {
      return Optional.empty();
    }
    return Optional.of(
        new Departure(
            Departure.LEFT_SCRIPT,
            calls.size() + 1,
            played == 0
                ? "the agent never asked its model"
                : "the agent stopped after turn %d of the script's %d"
                    .formatted(played, turns.size())));
  }
}
