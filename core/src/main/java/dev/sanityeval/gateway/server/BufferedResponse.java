package dev.sanityeval.gateway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.gateway.llm.ResponseToolCalls;
import dev.sanityeval.support.config.Api;
import dev.sanityeval.support.io.ChunkStream;
import dev.sanityeval.support.io.Json;
import dev.sanityeval.support.io.LineSplitter;
import dev.sanityeval.support.process.CancelledException;
import dev.sanityeval.support.process.Futures;
import dev.sanityeval.support.process.Ticker;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Holds back the tool calls in a response until the policy has checked them. Events are forwarded
 * as they arrive until one starts a tool call. That event and all later ones are buffered until the
 * response ends, because some CLIs run a call while the stream is still open. Events that cannot be
 * parsed are dropped, and buffered ones are sent only by {@link #close}.
 */
final class BufferedResponse extends ChunkStream {
  private static final int MAX_BYTES = 64 << 20;
  private static final Duration KEEP_ALIVE_INTERVAL = Duration.ofSeconds(10);

  /**
   * @param head its lines other than data
   * @param json null for the [DONE] that ends a chat completion, and for a comment
   */
  private record Event(String head, @Nullable JsonNode json) {
    String text() {
      return head + (json == null ? "" : "data: " + json + "\n") + "\n";
    }
  }

  private final Api api;
  private final OutputStream agent;
  private final Consumer<ResponseToolCalls.Found> check;
  private final Ticker ticker;
  private final LineSplitter lines = new LineSplitter(MAX_BYTES, this::line);
  private final StringBuilder head = new StringBuilder();
  private final StringBuilder data = new StringBuilder();
  private final StringBuilder body = new StringBuilder();
  private final List<Event> held = new ArrayList<>();
  private long bytes;
  private boolean streamed;
  private long lastSent;

  /**
   * @param check receives each tool call in order, and may rename it
   */
  BufferedResponse(
      Api api, OutputStream agent, Consumer<ResponseToolCalls.Found> check, Ticker ticker) {
    this.api = api;
    this.agent = agent;
    this.check = check;
    this.ticker = ticker;
    lastSent = ticker.nanos();
  }

  @Override
  public void write(byte[] chunk, int offset, int length) throws IOException {
    bytes += length;
    if (bytes > MAX_BYTES) {
      throw new IOException("the answer is larger than the limit of 64 MiB");
    }
    lines.write(chunk, offset, length);
    keepAlive();
  }

  private void line(String line) throws IOException {
    if (line.startsWith("data:")) {
      data.append(line, "data:".length(), line.length()).append('\n');
      // Some relays leave out the blank line.
      if (line.endsWith("}") && Json.parseObject(data.toString()).isPresent()) {
        endEvent();
      }
    } else if (line.matches("(:|event:|id:|retry:)[^\\r]*")) {
      head.append(line).append('\n');
    } else if (line.isEmpty()) {
      endEvent();
    } else {
      body.append(line).append('\n');
    }
  }

  private void endEvent() throws IOException {
    String text = data.toString().strip();
    JsonNode json = Json.parseObject(text).orElse(null);
    Event event = new Event(head + (text.equals("[DONE]") ? "data: [DONE]\n" : ""), json);
    boolean empty = json == null && event.head().isEmpty();
    head.setLength(0);
    data.setLength(0);
    if (empty || (json == null && !text.isEmpty() && !text.equals("[DONE]"))) {
      return;
    }
    streamed = true;
    if (held.isEmpty() && (json == null || ResponseToolCalls.in(api, List.of(json)).isEmpty())) {
      send(event.text());
    } else {
      held.add(event);
    }
  }

  /**
   * Stops the agent from timing out while events are buffered. Gemini's client rejects SSE
   * comments.
   */
  private void keepAlive() throws IOException {
    if (streamed
        && api != Api.GEMINI
        && ticker.since(lastSent).compareTo(KEEP_ALIVE_INTERVAL) > 0) {
      send(api == Api.MESSAGES ? "event: ping\ndata: {\"type\":\"ping\"}\n\n" : ": held\n\n");
    }
  }

  private void send(String text) throws IOException {
    agent.write(text.getBytes(UTF_8));
    lastSent = ticker.nanos();
  }

  @Override
  public void close() throws IOException {
    lines.close();
    endEvent();
    Optional<JsonNode> whole = Json.parse(body.toString()).filter(JsonNode::isContainer);
    List<JsonNode> events =
        new ArrayList<>(held.stream().flatMap(event -> Stream.ofNullable(event.json())).toList());
    whole.ifPresent(json -> events.addAll(json.isArray() ? json.values() : List.of(json)));
    List<ResponseToolCalls.Found> calls = ResponseToolCalls.in(api, events);
    FutureTask<Void> checking = new FutureTask<>(() -> calls.forEach(check), null);
    Thread thread = Thread.ofPlatform().name("policy-check").daemon().start(checking);
    try {
      while (!thread.join(Duration.ofSeconds(1))) {
        keepAlive();
      }
    } catch (InterruptedException e) {
      throw CancelledException.by(e);
    }
    Futures.await(checking);
    send(
        held.stream().map(Event::text).collect(joining())
            + whole.map(JsonNode::toString).orElse(""));
    agent.close();
  }
}
