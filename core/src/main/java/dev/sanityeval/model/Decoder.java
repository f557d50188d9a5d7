package dev.sanityeval.model;

import dev.sanityeval.config.Api;
import dev.sanityeval.problem.Wording;
import dev.sanityeval.storage.Json;
import dev.sanityeval.trace.Lines;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Watches the bytes of one answer go by. It tells events from a plain body by the bytes, because
 * relays mislabel them, and passes over whatever it cannot read.
 */
public final class Decoder {
  private static final int LONGEST_EVENT = 16 << 20;
  private static final Pattern OTHER_FIELD = Pattern.compile(":|event:|id:|retry:");

  private final Wire wire;
  private final Consumer<JsonNode> listener;
  private final Reading reading = new Reading();
  private final Lines lines = new Lines(LONGEST_EVENT, this::line);
  private final StringBuilder event = new StringBuilder();
  private final StringBuilder body = new StringBuilder();
  private long events;

  public Decoder(Wire wire) {
    this(wire, _ -> {});
  }

  /**
   * @param listener also gets each event
   */
  public Decoder(Wire wire, Consumer<JsonNode> listener) {
    this.wire = wire;
    this.listener = listener;
  }

  public Reading reading() {
    return reading;
  }

  /** How many events it has read, apart from those that only keep the connection open. */
  public long events() {
    return events;
  }

  public void accept(byte[] bytes, int length) throws IOException {
    lines.write(bytes, 0, length);
  }

  /** Reads what only the end of the answer makes whole. */
  public void finish() throws IOException {
    lines.close();
    line("");
    // Without alt=sse, Gemini streams one JSON array.
    Json.parse(body.toString())
        .ifPresent(
            json -> (json.isArray() ? json.valueStream() : Stream.of(json)).forEach(this::read));
  }

  /** The start of a body that was no stream of events. */
  public String text() {
    return Wording.oneLine(body.substring(0, Math.min(body.length(), 200)));
  }

  private void line(String line) {
    if (line.startsWith("data:")) {
      data(line.substring("data:".length()));
    } else if (line.isEmpty()) {
      if (!event.isEmpty()) {
        Json.parseObject(event.toString()).ifPresent(this::read);
        event.setLength(0);
      }
    } else if (!OTHER_FIELD.matcher(line).lookingAt()) {
      append(body, line);
    }
  }

  private void data(String text) {
    if (text.strip().equals("[DONE]") && wire.api() == Api.CHAT) {
      reading.complete();
    } else if (!event.isEmpty()) {
      append(event, text);
    } else {
      // Read at once, since an agent may act on a line before the blank one that ends its event.
      Json.parseObject(text).ifPresentOrElse(this::read, () -> append(event, text));
    }
  }

  private void read(JsonNode json) {
    events += json.path("type").asString("").equals("ping") ? 0 : 1;
    JsonNode error = json.path("error");
    if (error.isObject() || error.isString()) {
      reading.fail(error);
    } else if (json.path("type").asString("").equals("error")
        || json.path("object").asString("").equals("error")) {
      reading.fail(json);
    }
    wire.read(json, reading);
    listener.accept(json);
  }

  private static void append(StringBuilder text, String line) {
    if (line.length() < LONGEST_EVENT - text.length()) {
      text.append(line).append('\n');
    }
  }
}
