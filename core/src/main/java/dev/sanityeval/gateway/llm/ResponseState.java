package dev.sanityeval.gateway.llm;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.support.io.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What has been read from one response so far. */
public final class ResponseState {
  private static final int MAX_CALLS = 256;
  private static final int MAX_ARGUMENT_CHARS = 16 << 20;

  /** A tool call whose arguments are still arriving. */
  private record Draft(String id, String name, StringBuilder arguments) {}

  private final Map<Long, Draft> drafts = new LinkedHashMap<>();
  private final List<ToolCall> untaken = new ArrayList<>();
  private final Set<String> seen = new HashSet<>();
  private int argumentChars;
  private String model = "";
  private @Nullable Tokens tokens;
  private boolean complete;
  private @Nullable ApiError error;

  /** The counts so far, for a protocol that updates only some of them at a time. */
  final ObjectNode usage = Json.object();

  void model(JsonNode name) {
    if (model.isEmpty()) {
      model = ModelRequest.name(name.asString(""));
    }
  }

  /** The model that answered; empty if the response does not name it. */
  public String model() {
    return model;
  }

  void tokens(Tokens total) {
    tokens = total;
  }

  public Optional<Tokens> tokens() {
    return Optional.ofNullable(tokens);
  }

  /** Starts a call at this index, and ends a different call that had the index. */
  void beginCall(long index, String id, String name) {
    Draft current = drafts.get(index);
    if (current == null || !(id.isEmpty() || id.equals(current.id()))) {
      endCall(index);
      if (drafts.size() < MAX_CALLS) {
        drafts.put(index, new Draft(id, name, new StringBuilder()));
      }
    }
  }

  void addArguments(long index, String more) {
    Draft draft = drafts.get(index);
    if (draft != null && more.length() <= MAX_ARGUMENT_CHARS - argumentChars) {
      argumentChars += more.length();
      draft.arguments().append(more);
    }
  }

  void endCall(long index) {
    Draft draft = drafts.remove(index);
    if (draft != null) {
      untaken.add(ToolCall.parse(draft.id(), draft.name(), draft.arguments().toString()));
    }
  }

  void call(ToolCall call) {
    untaken.add(call);
  }

  /** For an API that repeats each call at the end of the response. */
  void callOnce(ToolCall call) {
    if (seen.size() < MAX_CALLS && seen.add(call.id())) {
      untaken.add(call);
    }
  }

  /** Returns the tool calls that were completed since this method was last called. */
  public List<ToolCall> takeCalls() {
    List<ToolCall> calls = List.copyOf(untaken);
    untaken.clear();
    return calls;
  }

  void complete() {
    complete = true;
    List.copyOf(drafts.keySet()).forEach(this::endCall);
  }

  /** Whether the model has finished its response. */
  public boolean isComplete() {
    return complete;
  }

  void fail(JsonNode details) {
    if (error == null) {
      error = ApiError.of(details);
    }
  }

  public Optional<ApiError> error() {
    return Optional.ofNullable(error);
  }
}
