package dev.sanityeval.results.sanityharness;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/**
 * JSON as Go's encoding/json writes it, byte for byte, since SanityHarness hashes those bytes.
 * Jackson differs in floats, in what it escapes, and in the case of hex digits.
 */
final class SanityHarnessJson {
  private SanityHarnessJson() {}

  /** As {@code json.Marshal}. */
  static String compact(JsonNode value) {
    return write(value, "", "");
  }

  /** As {@code json.MarshalIndent} with two spaces: there is no final newline. */
  static String indented(JsonNode value) {
    return write(value, "\n", "  ");
  }

  private static String write(JsonNode value, String margin, String step) {
    if (value.isContainer()) {
      String inner = margin + step;
      String colon = step.isEmpty() ? ":" : ": ";
      StringJoiner body = new StringJoiner("," + inner, inner, margin).setEmptyValue("");
      if (value.isArray()) {
        value.forEach(item -> body.add(write(item, inner, step)));
        return "[" + body + "]";
      }
      value.forEachEntry((key, item) -> body.add(string(key) + colon + write(item, inner, step)));
      return "{" + body + "}";
    }
    if (value.isString()) {
      return string(value.asString());
    }
    return value.isFloatingPointNumber() ? number(value.asDouble()) : value.toString();
  }

  private static String number(double value) {
    BigDecimal digits = BigDecimal.valueOf(value);
    // Java keeps two digits even where one would do, as in 4.9E-324.
    BigDecimal one = digits.round(new MathContext(1));
    digits = (one.doubleValue() == value ? one : digits).stripTrailingZeros();
    double size = Math.abs(value);
    return size == 0 || (size >= 1e-6 && size < 1e21)
        ? digits.toPlainString()
        : digits.toString().replace('E', 'e');
  }

  private static String string(String text) {
    return text.codePoints().mapToObj(SanityHarnessJson::escape).collect(joining("", "\"", "\""));
  }

  private static String escape(int point) {
    return switch (point) {
      case '"' -> "\\\"";
      case '\\' -> "\\\\";
      case '\b' -> "\\b";
      case '\f' -> "\\f";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      case '<', '>', '&', 0x2028, 0x2029 -> "\\u%04x".formatted(point);
      default -> {
        // Go reads half a surrogate pair as the replacement character.
        boolean half = Character.getType(point) == Character.SURROGATE;
        yield point < ' ' ? "\\u%04x".formatted(point) : Character.toString(half ? 0xFFFD : point);
      }
    };
  }
}
