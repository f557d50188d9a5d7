package dev.sanityeval.model;

import dev.sanityeval.storage.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * One trial's way through a script. After its last turn a script says "Done.", unless that turn is
 * an error, which then stays.
 */
public final class Playback implements StandIn {
  private static final Turn DONE = new Turn.Say("Done.");

  private final Script script;
  private final String workspace;
  private int played;
  private int answers;
  private boolean toolsOffered;

  public Playback(Script script, String workspace) {
    this.script = script;
    this.workspace = workspace;
  }

  /** How many of the script's turns have been used. */
  public synchronized int played() {
    return played;
  }

  @Override
  public synchronized Duration delayBefore(ModelRequest request) {
    return request.generates() && !isAside(!request.offeredTools().isEmpty())
        ? takeDelays()
        : Duration.ZERO;
  }

  @Override
  public synchronized Answer answer(ModelRequest request) {
    if (!request.generates()) {
      long input = script.tokens().input();
      return Answer.json(200, Json.object().put("input_tokens", input).put("totalTokens", input));
    }
    Map<String, JsonNode> offered = request.offeredTools();
    Turn turn = next(!offered.isEmpty());
    if (turn instanceof Turn.Fail(int status)) {
      return request.wire().error(status, "The script answers this request with " + status + ".");
    }
    int number = ++answers;
    List<ToolCall> calls =
        new Toolbox(offered, workspace, "call_script_" + number).callFor(turn).stream().toList();
    String text = turn instanceof Turn.Say(String said) ? said : "";
    return request.wire().render(new Utterance(number, text, calls, script.tokens()), request);
  }

  private Turn next(boolean offersTools) {
    if (isAside(offersTools)) {
      return DONE;
    }
    toolsOffered |= offersTools;
    takeDelays();
    List<Turn> turns = script.turns();
    if (played < turns.size()) {
      return turns.get(played++);
    }
    return turns.getLast() instanceof Turn.Fail ? turns.getLast() : DONE;
  }

  /** A side request, such as for a title, is no step of the conversation. */
  private boolean isAside(boolean offersTools) {
    return toolsOffered && !offersTools;
  }

  private Duration takeDelays() {
    Duration total = Duration.ZERO;
    while (played < script.turns().size()
        && script.turns().get(played) instanceof Turn.Delay(Duration length)) {
      total = total.plus(length);
      played++;
    }
    return total;
  }
}
