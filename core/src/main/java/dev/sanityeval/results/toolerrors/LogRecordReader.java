package dev.sanityeval.results.toolerrors;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads JSON lines, or one JSON document with a list of records, a record at a time. Most of a log
 * is irrelevant, so it builds only the values of keys that a LogFormat lists.
 */
public record LogRecordReader(Sink sink) {
  public static final int MAX_LINE_LENGTH = 8 << 20;

  private static final int CHUNK = 1 << 16;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory LINES = factory(500_000);
  private static final JsonFactory DOCUMENTS = factory(-1);
  private static final Set<String> LISTS = Set.of("steps", "messages", "subagent_trajectories");
  private static final Set<String> INPUT_KEYS =
      Set.of(
          "command",
          "cmd",
          "commands",
          "keystrokes",
          "script",
          "session_id",
          "path",
          "file_path",
          "filePath",
          "absolute_path",
          "notebook_path",
          "url");
  private static final Set<String> KEYS =
      Stream.concat(
              Stream.of(LogFormat.COMMON_KEYS, INPUT_KEYS),
              LogFormat.ALL.stream().map(LogFormat::keys))
          .flatMap(Set::stream)
          .collect(toUnmodifiableSet());

  /** Why a line was skipped. */
  enum SkipReason {
    UNKNOWN_RECORD,
    NOT_JSON,
    CUT_OFF,
    TOO_LONG
  }

  interface Sink {
    void accept(JsonNode record, long line);

    void skip(SkipReason reason);
  }

  private static JsonFactory factory(long maxTokens) {
    return JsonFactory.builder()
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxStringLength(2 * MAX_LINE_LENGTH)
                .maxNestingDepth(200)
                .maxTokenCount(maxTokens)
                .build())
        .build();
  }

  void read(InputStream file) throws IOException {
    InputStream in = new BufferedInputStream(BOMInputStream.builder().setInputStream(file).get());
    in.mark(CHUNK);
    byte[] head = in.readNBytes(CHUNK);
    in.reset();
    if (isDocument(head)) {
      readDocument(in);
    } else {
      readLines(in);
    }
  }

  private static boolean isDocument(byte[] head) {
    try (JsonParser json = DOCUMENTS.createParser(ObjectReadContext.empty(), head)) {
      if (json.nextToken() == JsonToken.START_ARRAY) {
        return json.nextToken() == JsonToken.START_OBJECT;
      }
      for (String key = json.nextName(); key != null; key = json.nextName()) {
        if (LISTS.contains(key) || key.equals("schema_version")) {
          return true;
        }
        json.nextToken();
        json.skipChildren();
      }
      return false;
    } catch (JacksonException _) {
      return false;
    }
  }

  private void readDocument(InputStream in) throws IOException {
    try (JsonParser json = DOCUMENTS.createParser(ObjectReadContext.empty(), in)) {
      while (json.nextToken() != null) {
        readPart(json);
      }
    } catch (JacksonIOException e) {
      throw e.getCause();
    } catch (StreamConstraintsException _) {
      sink.skip(SkipReason.TOO_LONG);
    } catch (JacksonException _) {
      sink.skip(SkipReason.CUT_OFF);
    }
  }

  /** An object's own fields are a record, and so is each item of its lists. */
  private void readPart(JsonParser json) {
    if (json.currentToken() == JsonToken.START_ARRAY) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        readPart(json);
      }
    } else if (json.currentToken() == JsonToken.START_OBJECT) {
      long line = json.currentTokenLocation().getLineNr();
      ObjectNode record = NODES.objectNode();
      boolean sent = false;
      for (String key = json.nextName(); key != null; key = json.nextName()) {
        if (json.nextToken() == JsonToken.START_ARRAY && LISTS.contains(key)) {
          // The fields before a list identify the format, so they are sent first.
          if (!sent && !record.isEmpty()) {
            sink.accept(record, line);
          }
          sent = true;
          readPart(json);
        } else {
          field(json, key, record);
        }
      }
      if (!sent) {
        sink.accept(record, line);
      }
    }
  }

  private void readLines(InputStream in) throws IOException {
    byte[] buffer = new byte[2 * CHUNK];
    long line = 1;
    int end = 0;
    boolean tooLong = false;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer, end, CHUNK)) {
      int start = 0;
      int at = newline(buffer, end, end + count);
      end += count;
      for (; at < end; at = newline(buffer, start, end)) {
        if (tooLong || at - start > MAX_LINE_LENGTH) {
          sink.skip(SkipReason.TOO_LONG);
        } else {
          readLine(buffer, start, at, line, SkipReason.NOT_JSON);
        }
        tooLong = false;
        line++;
        start = at + 1;
      }
      tooLong |= end - start > MAX_LINE_LENGTH;
      end = tooLong ? 0 : end - start;
      if (start > 0) {
        System.arraycopy(buffer, start, buffer, 0, end);
      }
      if (end + CHUNK > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, MAX_LINE_LENGTH + CHUNK));
      }
    }
    if (tooLong) {
      sink.skip(SkipReason.TOO_LONG);
    } else {
      readLine(buffer, 0, end, line, SkipReason.CUT_OFF);
    }
  }

  private static int newline(byte[] buffer, int from, int to) {
    int at = from;
    while (at < to && buffer[at] != '\n') {
      at++;
    }
    return at;
  }

  private void readLine(byte[] buffer, int from, int to, long line, SkipReason ifBroken) {
    int start = from;
    while (start < to && Character.isWhitespace(buffer[start])) {
      start++;
    }
    if (start == to) {
      return;
    }
    if (buffer[start] != '{') {
      sink.skip(SkipReason.NOT_JSON);
      return;
    }
    try (JsonParser json =
        LINES.createParser(ObjectReadContext.empty(), buffer, start, to - start)) {
      // Concatenated files can leave several records on one line.
      while (json.nextToken() != null) {
        sink.accept(value(json), line);
      }
    } catch (JacksonException e) {
      sink.skip(e instanceof StreamConstraintsException ? SkipReason.TOO_LONG : ifBroken);
    }
  }

  private static JsonNode value(JsonParser json) {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = NODES.objectNode();
        for (String key = json.nextName(); key != null; key = json.nextName()) {
          json.nextToken();
          field(json, key, object);
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          array.add(value(json));
        }
        yield array;
      }
      case VALUE_STRING -> NODES.stringNode(json.getString());
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.INT
              ? NODES.numberNode(json.getIntValue())
              : NODES.stringNode(json.getString());
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(json.getBooleanValue());
      case null, default -> NODES.nullNode();
    };
  }

  private static void field(JsonParser json, String key, ObjectNode object) {
    if (KEYS.contains(key)) {
      object.set(key, value(json));
    } else {
      json.skipChildren();
    }
  }
}
