package dev.sanityeval.gateway.llm;

import dev.sanityeval.support.io.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * One trial's way through a script. After its last turn a script says "Done.", unless that turn is
 * an error, which then stays.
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
    return request.generates() && !isAside(!request.offeredTools().isEmpty())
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
    return request
        .codec()
        .render(new AssistantMessage(number, text, calls, script.tokens()), request);
  }

  private ScriptTurn next(boolean offersTools) {
    if (isAside(offersTools)) {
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

  /** A side request, such as for a title, is no step of the conversation. */
  private boolean isAside(boolean offersTools) {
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
