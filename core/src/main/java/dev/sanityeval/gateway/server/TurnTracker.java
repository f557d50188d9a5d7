package dev.sanityeval.gateway.server;

import dev.sanityeval.gateway.llm.ConversationPosition;
import dev.sanityeval.gateway.llm.ModelRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells whether the model has finished its work: it was offered tools, called none, and has seen
 * the result of every call that it made. A sub-agent's last answer does not count, because the call
 * that started the sub-agent has no result yet.
 */
final class TurnTracker {
  private static final int MAX_OPEN_CALLS = 4096;

  private final Set<String> withoutResult = new HashSet<>();
  private boolean finished;
  private Set<String> lastTools = Set.of();
  private int lastModelTurns;

  /**
   * Records a request. If it has the last one's tools and a shorter conversation, the last answer
   * was a summary for a compaction, and the work goes on.
   */
  synchronized void asked(ModelRequest request) {
    if (finished
        && request.offeredTools().keySet().containsAll(lastTools)
        && ConversationPosition.of(request).modelTurns() < lastModelTurns) {
      finished = false;
    }
  }

  /**
   * Records a complete answer.
   *
   * @param callIds of the tool calls in it
   */
  synchronized void answered(ModelRequest request, List<String> callIds, boolean endedTurn) {
    // Without tools, a last answer looks like any other.
    if (request.offeredTools().isEmpty()) {
      return;
    }
    request
        .codec()
        .toolResults(request.body())
        .forEach(result -> withoutResult.remove(result.id()));
    if (withoutResult.size() < MAX_OPEN_CALLS) {
      withoutResult.addAll(callIds);
    }
    finished = endedTurn && withoutResult.isEmpty();
    if (finished) {
      lastTools = new HashSet<>(request.offeredTools().keySet());
      lastModelTurns = ConversationPosition.of(request).modelTurns();
    }
  }

  synchronized boolean isFinished() {
    return finished;
  }
}
