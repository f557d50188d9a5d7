package dev.sanityeval.grading.reports;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the XML tags in a text, in linear time. An XML parser gives up at the first stray
 * character, and a report may be cut off, or have other documents and debug prints in it. Whatever
 * is not a well-formed tag is text here, and no declared entity is expanded.
 */
final class XmlTags {
  /** An XML declaration has the name {@code ?xml}. */
  record Tag(String name, boolean opens, boolean closes, Map<String, String> rawAttributes) {
    /** Empty if there is none. */
    String attribute(String key) {
      String raw = new String(rawAttributes.getOrDefault(key, "").getBytes(ISO_8859_1), UTF_8);
      String value = BLANK.matcher(CONTROL.matcher(raw).replaceAll("")).replaceAll(" ");
      return ENTITY.matcher(value).replaceAll(found -> Matcher.quoteReplacement(decode(found)));
    }
  }

  private static final Pattern NAME = Pattern.compile("<(/?)(\\??[\\w:.-]++)");
  private static final Pattern ATTRIBUTE =
      Pattern.compile("\\s*+([^\\s<>=/\"']++)\\s*+=\\s*+(?:\"([^<\"]*+)\"|'([^<']*+)')");
  private static final Pattern END = Pattern.compile("\\s*+([/?]?)>");
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F]");
  private static final Pattern BLANK = Pattern.compile("\r\n|[\r\n\t]");
  private static final Pattern ENTITY =
      Pattern.compile("&(?:#(\\d{1,7})|#x(\\p{XDigit}{1,6})|(lt|gt|amp|quot|apos));");
  private static final Map<String, String> ENTITIES =
      Map.of("lt", "<", "gt", ">", "amp", "&", "quot", "\"", "apos", "'");

  private final String text;
  private final Matcher name;
  private final Matcher attribute;
  private final Matcher end;
  private final Set<String> absentEndings = new HashSet<>();
  private int at;

  XmlTags(byte[] bytes) {
    // One character for each byte, which takes half the memory. Attributes are decoded on demand.
    text = new String(bytes, ISO_8859_1);
    name = NAME.matcher(text);
    attribute = ATTRIBUTE.matcher(text);
    end = END.matcher(text);
  }

  /** Null at the end of the text. */
  @Nullable Tag next() {
    for (int start; (start = text.indexOf('<', at)) >= 0; ) {
      at = start + 1;
      if (text.startsWith("<!--", start)) {
        skipTo("-->");
      } else if (text.startsWith("<![CDATA[", start)) {
        skipTo("]]>");
      } else if (matches(name, start)) {
        Map<String, String> attributes = new HashMap<>();
        for (at = name.end(); matches(attribute, at); at = attribute.end()) {
          attributes.put(attribute.group(1), attribute.group(attribute.start(2) < 0 ? 3 : 2));
        }
        if (matches(end, at)) {
          at = end.end();
          boolean opens = name.group(1).isEmpty();
          return new Tag(name.group(2), opens, !opens || !end.group(1).isEmpty(), attributes);
        }
      }
    }
    return null;
  }

  private boolean matches(Matcher matcher, int from) {
    return matcher.region(from, text.length()).lookingAt();
  }

  private void skipTo(String ending) {
    int found = absentEndings.contains(ending) ? -1 : text.indexOf(ending, at);
    if (found < 0) {
      absentEndings.add(ending);
    } else {
      at = found + ending.length();
    }
  }

  private static String decode(MatchResult entity) {
    if (entity.group(3) != null) {
      return ENTITIES.getOrDefault(entity.group(3), "");
    }
    int code =
        entity.group(1) != null
            ? Integer.parseInt(entity.group(1))
            : Integer.parseInt(entity.group(2), 16);
    boolean valid =
        Character.isValidCodePoint(code) && Character.getType(code) != Character.SURROGATE;
    return valid ? Character.toString(code) : entity.group();
  }
}
