package dev.sanityeval.support.io;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The JSON conventions of every file and command: snake_case keys, lower-case constants. */
public final class Json {
  /** The {@code format_version} that this release writes, and the newest that it reads. */
  public static final int FORMAT_VERSION = 1;

  // Unknown keys are ignored on purpose: a later release may add fields within one format version.
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .annotationIntrospector(
              new JacksonAnnotationIntrospector() {
                @Override
                public Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
                  return !member.hasAnnotation(JsonUnwrapped.class);
                }
              })
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .defaultPrettyPrinter(
              new DefaultPrettyPrinter(
                      Separators.createDefaultInstance()
                          .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                          .withArrayEmptySeparator("")
                          .withObjectEmptySeparator(""))
                  .withArrayIndenter(new DefaultIndenter("  ", "\n")))
          .build();

  private static final ObjectReader FOREIGN_READER =
      MAPPER.reader().without(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

  private Json() {}

  /** Indented, with a final newline. */
  public static String pretty(Object value) {
    return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n";
  }

  public static String compact(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** The tree that reading the value back from a file would give. */
  public static JsonNode tree(Object value) {
    return MAPPER.readTree(compact(value));
  }

  /** A copy with the function applied to every string and every key. */
  public static JsonNode mapTexts(JsonNode node, UnaryOperator<String> change) {
    if (node.isObject()) {
      ObjectNode copy = object();
      node.forEachEntry((key, value) -> copy.set(change.apply(key), mapTexts(value, change)));
      return copy;
    }
    if (node.isArray()) {
      return MAPPER
          .createArrayNode()
          .addAll(node.valueStream().map(item -> mapTexts(item, change)).toList());
    }
    return node.isString() ? object().stringNode(change.apply(node.asString())) : node;
  }

  /** The value of the first of these fields that the node has. */
  public static Optional<JsonNode> firstField(JsonNode node, String... names) {
    return Stream.of(names).filter(node::has).map(node::path).findFirst();
  }

  /** Removes the Markdown code fence that models often put around a whole answer. */
  public static String unfenced(String answer) {
    String text = answer.strip();
    int start = text.indexOf('\n');
    return text.startsWith("```") && text.endsWith("```") && start > 0
        ? text.substring(start, text.length() - 3)
        : text;
  }

  /** Parses another program's text. Empty unless it is a JSON object. */
  public static Optional<JsonNode> parseObject(String text) {
    return parse(text).filter(JsonNode::isObject);
  }

  /** Parses another program's text. The last of two equal keys wins, as in JavaScript. */
  public static Optional<JsonNode> parse(String text) {
    return parse(text, FOREIGN_READER);
  }

  /** As {@link #parseObject}, but refuses a key given twice, which readers may take differently. */
  public static Optional<ObjectNode> parseStrictly(String text) {
    return parseObject(text, MAPPER.reader());
  }

  /** Another program's settings, which may have comments and trailing commas. */
  public static Optional<ObjectNode> parseSettings(String text) {
    return parseObject(
        text,
        FOREIGN_READER.withFeatures(
            JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA));
  }

  private static Optional<ObjectNode> parseObject(String text, ObjectReader reader) {
    return parse(text, reader).filter(JsonNode::isObject).map(JsonNode::asObject);
  }

  private static Optional<JsonNode> parse(String text, ObjectReader reader) {
    try {
      return Optional.of(reader.readTree(text));
    } catch (JacksonException _) {
      return Optional.empty();
    }
  }

  /** Reads one of our own files. */
  public static <T> T read(Path file, Class<T> type) {
    try {
      return read(file.toString(), Files.readAllBytes(file), type);
    } catch (IOException e) {
      throw new InputException(Wording.describe(e));
    }
  }

  public static <T> T read(String where, byte[] json, Class<T> type) {
    return read(where, json, UnaryOperator.identity(), type);
  }

  /**
   * Reads one of our own documents. Every field of the record must be in it.
   *
   * @param upgrade brings a document of an older release up to date
   * @throws InputException if it is damaged, or of a format that this release does not know
   */
  public static <T> T read(
      String where, byte[] json, UnaryOperator<JsonNode> upgrade, Class<T> type) {
    try {
      JsonNode tree = MAPPER.readTree(json);
      JsonNode version = tree.path("format_version");
      if (!version.isInt()) {
        throw new InputException(where + ": has no format_version, so sanity did not write it.");
      }
      if (isOfLaterFormat(tree)) {
        throw new InputException(
            "%s: is in format %d, and this release reads up to %d. Use a newer sanity."
                .formatted(where, version.asInt(), FORMAT_VERSION));
      }
      T record = MAPPER.treeToValue(upgrade.apply(tree), type);
      Optional<String> invalid = RecordValidator.firstInvalid("it", record);
      if (invalid.isPresent()) {
        throw damaged(where, invalid.get());
      }
      return record;
    } catch (JacksonException e) {
      boolean cutOff = e instanceof UnexpectedEndOfInputException;
      throw damaged(where, cutOff ? "it is cut off" : e.getOriginalMessage());
    }
  }

  public static boolean isOfLaterFormat(JsonNode document) {
    return document.path("format_version").asInt(0) > FORMAT_VERSION;
  }

  /**
   * @param where a path, or any other place as it should be printed
   */
  public static InputException damaged(Object where, String how) {
    return new InputException(
        "%s: is damaged (%s). Restore it from a copy."
            .formatted(where, Wording.shorten(Wording.oneLine(how), 200)));
  }
}
