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
  private static final double MAX_STATED_DOLLARS = 1e6;
  private static final double TICKS_PER_DOLLAR = 1e10;

  /** A tool call whose arguments are still arriving. */
  private record Draft(String id, String name, StringBuilder arguments) {}

  /**
   * A part of a response that is billed by itself.
   *
   * @param model empty for the model that answered
   */
  public record Step(String model, Tokens tokens) {}

  private final Map<Long, Draft> drafts = new LinkedHashMap<>();
  private final List<ToolCall> untaken = new ArrayList<>();
  private final Set<String> seen = new HashSet<>();
  private int argumentChars;
  private String model = "";
  private List<Step> steps = List.of();
  private @Nullable Double statedCost;
  private boolean complete;
  private boolean refused;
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
    steps = List.of(new Step("", total));
  }

  void steps(List<Step> all) {
    steps = List.copyOf(all);
  }

  /** Empty until the response has reported its usage. */
  public List<Step> steps() {
    return steps;
  }

  /** Reads the cost that OpenRouter and xAI put into a usage object. */
  void statedCost(JsonNode usage) {
    double dollars = number(usage.path("cost"));
    if (usage.path("is_byok").asBoolean(false)) {
      // With the user's own key at the upstream provider, the cost is only the relay's fee.
      dollars += number(usage.at("/cost_details/upstream_inference_cost"));
    }
    if (Double.isNaN(dollars)) {
      dollars = number(usage.path("cost_in_usd_ticks")) / TICKS_PER_DOLLAR;
    }
    if (dollars >= 0 && dollars <= MAX_STATED_DOLLARS) {
      statedCost = dollars;
    }
  }

  private static double number(JsonNode node) {
    return node.isNumber() ? node.asDouble(Double.NaN) : Double.NaN;
  }

  /** The dollars that the provider says the whole response costs. */
  public Optional<Double> statedCost() {
    return Optional.ofNullable(statedCost);
  }

  public Optional<Tokens> tokens() {
    return steps.stream().map(Step::tokens).reduce(Tokens::plus);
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

  void stopped(String reason) {
    Completion.Stop stop = Completion.Stop.of(reason);
    refused |= stop == Completion.Stop.REFUSED;
    if (stop == Completion.Stop.FAILED) {
      fail(Json.object().put("message", "it ended the answer with " + reason));
    }
  }

  /** Whether the model or the provider's filter refused to go on. */
  public boolean isRefusal() {
    return refused;
  }

  void complete() {
    complete = true;
    List.copyOf(drafts.keySet()).forEach(this::endCall);
  }

  /** Whether the model has finished its response. */
  public boolean isComplete() {
    return complete;
  }

  /** Whether the response is complete and is no error. */
  public boolean isAnswer() {
    return complete && error == null;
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
