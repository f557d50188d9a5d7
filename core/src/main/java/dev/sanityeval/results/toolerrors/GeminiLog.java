package dev.sanityeval.results.toolerrors;

import dev.sanityeval.results.toolerrors.LoggedResult.State;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads Gemini CLI's session files, as JSON or JSON lines, and its stream. */
final class GeminiLog {
  private static final Set<String> BOOKKEEPING =
      Set.of("user", "info", "warning", "error", "message", "result");
  static final Set<String> KEYS =
      Set.of(
          "session_id",
          "projectHash",
          "$set",
          "$rewindTo",
          "toolCalls",
          "args",
          "result",
          "functionResponse",
          "response",
          "error",
          "tool_id",
          "tool_name",
          "parameters");

  private GeminiLog() {}

  static boolean read(JsonNode record, CallResultPairing pairing) {
    String type = record.path("type").asString("");
    String id = record.path("tool_id").asString("");
    switch (type) {
      case "gemini" -> record.path("toolCalls").forEach(call -> readCall(call, pairing));
      case "tool_use" -> {
        if (!id.isEmpty()) {
          pairing.called(id, call(record, "tool_name", "parameters"));
        }
        return !id.isEmpty();
      }
      case "tool_result" -> {
        pairing.answered(id, ofStream(record));
        return !id.isEmpty();
      }
      default -> {
        return record.has("projectHash")
            || (type.equals("init") && record.has("session_id"))
            || (pairing.isOf(LogFormat.GEMINI)
                && (BOOKKEEPING.contains(type) || record.has("$set") || record.has("$rewindTo")));
      }
    }
    return true;
  }

  /** A message is written again each time that one of its calls changes status. */
  private static void readCall(JsonNode call, CallResultPairing pairing) {
    String id = call.path("id").asString("");
    if (!pairing.knows(id)) {
      pairing.called(id, call(call, "name", "args"));
    }
    JsonNode response = call.at("/result/0/functionResponse/response");
    String text = response.path(response.has("error") ? "error" : "output").asString("");
    switch (call.path("status").asString("")) {
      case "success" ->
          pairing.answered(
              id,
              OutputUnwrapper.gemini(text).orElseGet(() -> LoggedResult.of(State.UNKNOWN, text)));
      case "error" -> pairing.answered(id, LoggedResult.of(State.FAILED, text));
      case "cancelled" -> {
        boolean denied = text.contains("did not allow") || text.contains("denied");
        pairing.answered(id, LoggedResult.of(denied ? State.DENIED : State.INTERRUPTED, text));
      }
      default -> {}
    }
  }

  private static LoggedCall call(JsonNode node, String name, String arguments) {
    return LoggedCall.of(
        node.path(name).asString(""), node.path(arguments), node.path("timestamp").asString(""));
  }

  /** The stream gives the exit code only of a command that printed nothing. */
  private static LoggedResult ofStream(JsonNode record) {
    String output = record.path("output").asString("");
    return record.path("status").asString("").equals("error")
        ? LoggedResult.of(State.FAILED, record.at("/error/message").asString(output))
        : OutputUnwrapper.lastLine(output)
            .filter(result -> result.output().isEmpty())
            .orElseGet(() -> LoggedResult.of(State.UNKNOWN, output));
  }
}
