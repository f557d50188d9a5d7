package dev.sanityeval.agent.nativeloop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sanityeval.domain.usage.Tokens;
import dev.sanityeval.gateway.llm.ChatMessage;
import dev.sanityeval.gateway.llm.ChatRequest;
import dev.sanityeval.gateway.llm.Completion;
import dev.sanityeval.gateway.llm.ModelOptions;
import dev.sanityeval.gateway.llm.ToolSpec;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;

/**
 * What one agent or sub-agent has said and been told, kept within the model's context window.
 *
 * <p>Messages are only ever added, since a provider may refuse signed reasoning that follows an
 * edited message. When the window fills, the conversation starts again, from the prompt and a plain
 * record of the work so far.
 */
final class ConversationHistory {
  private static final int BYTES_A_TOKEN = 3;
  private static final int MAX_RESULT_BYTES = 30_000;
  private static final int BRIEF = 200;

  private final ModelOptions options;
  private final String system;
  private final List<ToolSpec> tools;
  private final String prompt;
  private final List<ChatMessage> history = new ArrayList<>();
  private final List<ChatMessage> messages = new ArrayList<>();
  private long window;
  private long tokens;
  private boolean bare;

  ConversationHistory(
      ModelOptions options, long window, String system, List<ToolSpec> tools, String prompt) {
    this.options = options;
    this.window = window;
    this.system = system;
    this.tools = tools;
    this.prompt = prompt;
    start("");
  }

  private void start(String record) {
    messages.clear();
    messages.add(new ChatMessage.User(prompt + record));
    tokens = fixedTokens() + tokensIn(record);
    bare = record.isEmpty();
  }

  private long fixedTokens() {
    return tokensIn(system) + tokensIn(prompt) + tokensIn(Json.compact(tools));
  }

  /** On the high side, for code as for prose. */
  private static long tokensIn(String text) {
    return text.getBytes(UTF_8).length / BYTES_A_TOKEN + 1L;
  }

  ChatRequest chatRequest() {
    return new ChatRequest(options, system, tools, List.copyOf(messages));
  }

  /** How many bytes one tool result may have: an eighth of the window at most. */
  int room() {
    return Math.clamp(window * BYTES_A_TOKEN / 8, 1_000, MAX_RESULT_BYTES);
  }

  void add(Completion completion, Tokens used) {
    append(completion);
    long guess =
        tokens
            + tokensIn(completion.text())
            + completion.calls().stream()
                .mapToLong(call -> tokensIn(call.input().toString()))
                .sum();
    // A count far below the guess is from a server that counts only what it had not cached.
    tokens = used.total() > guess / 2 ? used.total() : guess;
  }

  void add(List<ChatMessage.Result> results) {
    append(new ChatMessage.Results(results));
    tokens += results.stream().mapToLong(result -> tokensIn(result.output())).sum();
  }

  void add(String text) {
    append(new ChatMessage.User(text));
    tokens += tokensIn(text);
  }

  private void append(ChatMessage message) {
    history.add(message);
    messages.add(message);
    bare = false;
  }

  /** Leaves room for the next answer, and says whether that took a new start. */
  boolean fit() {
    if (tokens <= usable() || messages.size() == 1) {
      return false;
    }
    condense();
    return true;
  }

  /** Follows the provider's word that the window is smaller. False if nothing is left to drop. */
  boolean overflowed() {
    if (bare) {
      return false;
    }
    window = Math.min(window, tokens) * 9 / 10;
    condense();
    return true;
  }

  private long usable() {
    return window - Math.min(window / 4, requireNonNullElse(options.maxOutputTokens(), 32_000));
  }

  /** The newest steps in full and the older ones in brief, in half of the room that there is. */
  private void condense() {
    long room = (usable() - fixedTokens()) / 2;
    long left = room;
    Deque<String> kept = new ArrayDeque<>();
    List<Function<Integer, String>> steps = steps();
    for (Function<Integer, String> step : steps.reversed()) {
      String text = step.apply(MAX_RESULT_BYTES);
      if (left - tokensIn(text) < room / 3) {
        text = step.apply(BRIEF);
      }
      left -= tokensIn(text);
      if (left < 0) {
        break;
      }
      kept.addFirst(text);
    }
    start(
        kept.isEmpty()
            ? ""
            : """

            You have already worked on this, and the conversation was shortened to fit your context window. \
            The files are as you left them. Go on from the last of these steps.
            <earlier-work steps-left-out="%d">
            %s
            </earlier-work>
            """
                .formatted(steps.size() - kept.size(), String.join("\n", kept)));
  }

  /** Each gives its text, with every part cut to a length. */
  private List<Function<Integer, String>> steps() {
    List<Function<Integer, String>> steps = new ArrayList<>();
    for (ChatMessage message : history) {
      if (message instanceof Completion said && !said.text().isBlank()) {
        steps.add(max -> "You said: " + Wording.shorten(said.text().strip(), max));
      } else if (message instanceof ChatMessage.Results(List<ChatMessage.Result> results)) {
        results.forEach(result ->
            steps.add(max ->
                "You called %s %s\n%s: %s"
                    .formatted(
                        Wording.shorten(result.call().name(), BRIEF),
                        Wording.shorten(result.call().input().toString(), max),
                        result.failed() ? "It failed" : "It gave",
                        Wording.shorten(result.output(), max))));
      }
    }
    return steps;
  }
}
