package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Plays a script for one trial. After the last turn it answers "Done.", or repeats that turn if it
 * is an error.
 */
public final class ScriptPlayer implements MockModel {
  private static final ScriptTurn DONE = new ScriptTurn.Say("Done.");

  private final MockScript script;
  private final String workspace;
  private int played;
  private int answers;
  private boolean toolsOffered;

  public ScriptPlayer(MockScript script, String workspace) {
    this.script = script;
    this.workspace = workspace;
  }

  /** How many of the script's turns have been used. */
  public synchronized int played() {
    return played;
  }

  @Override
  public synchronized Duration delayBefore(ModelRequest request) {
    return request.generates() && !isSideRequest(!request.offeredTools().isEmpty())
        ? takeDelays()
        : Duration.ZERO;
  }

  @Override
  public synchronized SyntheticResponse answer(ModelRequest request) {
    if (!request.generates()) {
      long input = script.tokens().input();
      return SyntheticResponse.json(
          200, Json.object().put("input_tokens", input).put("totalTokens", input));
    }
    Map<String, JsonNode> offered = request.offeredTools();
    ScriptTurn turn = next(!offered.isEmpty());
    if (turn instanceof ScriptTurn.Fail(int status)) {
      return request.codec().error(status, "The script answers this request with " + status + ".");
    }
    int number = ++answers;
    List<ToolCall> calls =
        new ScriptedToolMapper(offered, workspace, "call_script_" + number)
            .callFor(turn).stream().toList();
    String text = turn instanceof ScriptTurn.Say(String said) ? said : "";
    AssistantMessage answer = new AssistantMessage(number, text, calls, script.tokens());
    return request.codec().render(answer, request);
  }

  private ScriptTurn next(boolean offersTools) {
    if (isSideRequest(offersTools)) {
      return DONE;
    }
    toolsOffered |= offersTools;
    takeDelays();
    List<ScriptTurn> turns = script.turns();
    if (played < turns.size()) {
      return turns.get(played++);
    }
    return turns.getLast() instanceof ScriptTurn.Fail ? turns.getLast() : DONE;
  }

  /** A side request, such as for a title, does not use up a turn. */
  private boolean isSideRequest(boolean offersTools) {
    return toolsOffered && !offersTools;
  }

  private Duration takeDelays() {
    Duration total = Duration.ZERO;
    while (played < script.turns().size()
        && script.turns().get(played) instanceof ScriptTurn.Delay(Duration length)) {
      total = total.plus(length);
      played++;
    }
    return total;
  }
}
