package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sanityeval.domain.trace.TranscriptLine;
import dev.sanityeval.domain.trace.TranscriptLine.Role;
import dev.sanityeval.domain.usage.Usage;
import dev.sanityeval.gateway.llm.AnswerText;
import dev.sanityeval.gateway.llm.ConversationPosition;
import dev.sanityeval.gateway.llm.ModelRequest;
import dev.sanityeval.gateway.llm.RequestMessages;
import dev.sanityeval.gateway.llm.ToolCall;
import dev.sanityeval.gateway.trace.TrialLogs;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Excerpt;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes what passes between an agent and its model. Each request repeats its conversation, so only
 * its new messages are written, and the file is as long as the conversation.
 */
final class TranscriptWriter {
  private static final int MAX_PROMPT_LENGTH = 256_000;
  private static final int MAX_TEXT_LENGTH = 32_000;
  private static final long MAX_BYTES = 32L << 20;

  record Answer(AnswerText texts, List<ToolCall> calls) {}

  private record Conversation(int number, Map<List<Object>, Integer> written) {}

  private final TrialLogs logs;
  private final Clock clock;
  private final Map<List<Object>, Conversation> conversations = new HashMap<>();
  private long bytes;

  TranscriptWriter(TrialLogs logs, Clock clock) {
    this.logs = logs;
    this.clock = clock;
  }

  /** Returns the number of the request's conversation. */
  synchronized int asked(ModelRequest request) throws IOException {
    if (bytes > MAX_BYTES) {
      return 0;
    }
    List<Object> opening =
        List.of(
            ConversationPosition.of(request).opening().hashCode(),
            request.offeredTools().isEmpty());
    Conversation conversation =
        conversations.computeIfAbsent(
            opening, _ -> new Conversation(conversations.size() + 1, new HashMap<>()));
    Map<List<Object>, Integer> seen = new HashMap<>();
    for (RequestMessages.Message message : RequestMessages.in(request)) {
      List<Object> key =
          List.of(
              message.role(),
              String.valueOf(message.callId()),
              message.text().length(),
              message.text().hashCode());
      int times = seen.merge(key, 1, Integer::sum);
      if (times > conversation.written().getOrDefault(key, 0)) {
        conversation.written().put(key, times);
        int limit = message.role() == Role.TOOL ? MAX_TEXT_LENGTH : MAX_PROMPT_LENGTH;
        String id = message.callId();
        write(
            new TranscriptLine(
                Json.FORMAT_VERSION,
                now(),
                conversation.number(),
                message.role(),
                fit(message.text(), limit),
                message.text().length() > limit,
                id == null ? null : fit(id),
                message.failed(),
                null));
      }
    }
    return conversation.number();
  }

  /** Collects as much of one response as {@link #answered} writes. */
  AnswerText newAnswerText(Api api) {
    return new AnswerText(
        api,
        new Excerpt(MAX_TEXT_LENGTH, logs.redactor()),
        new Excerpt(MAX_TEXT_LENGTH, logs.redactor()));
  }

  synchronized void answered(
      int conversation, String model, Answer message, Usage usage, Duration elapsed)
      throws IOException {
    String text = message.texts().text().finish();
    String reasoning = message.texts().reasoning().finish();
    List<TranscriptLine.Call> calls =
        message.calls().stream()
            .map(call ->
                new TranscriptLine.Call(
                    fit(call.id()), fit(call.name()), Json.mapTexts(call.input(), this::fit)))
            .toList();
    var answer =
        new TranscriptLine.Answer(fit(model), reasoning, calls, usage, elapsed.toMillis() / 1000.0);
    boolean cut = message.texts().text().isCut() || message.texts().reasoning().isCut();
    write(
        new TranscriptLine(
            Json.FORMAT_VERSION,
            now(),
            conversation,
            Role.ASSISTANT,
            text,
            cut,
            null,
            false,
            answer));
  }

  private String fit(String text) {
    return fit(text, MAX_TEXT_LENGTH);
  }

  /** Redacts first, because a cut could leave half a secret. */
  private String fit(String text, int limit) {
    return Wording.cutMiddle(logs.redactor().redact(text), limit);
  }

  private String now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS).toString();
  }

  private void write(TranscriptLine line) throws IOException {
    if (bytes > MAX_BYTES) {
      return;
    }
    String text = Json.compact(line);
    bytes += text.getBytes(UTF_8).length + 1L;
    if (bytes > MAX_BYTES) {
      text =
          Json.compact(
              new TranscriptLine(
                  Json.FORMAT_VERSION,
                  now(),
                  line.conversation(),
                  Role.LIMIT,
                  "The transcript reached its limit of 32 MiB.",
                  true,
                  null,
                  false,
                  null));
    }
    logs.addToTranscript(text);
  }
}
