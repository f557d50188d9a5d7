package dev.sanityeval.gateway.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/**
 * A value of a JSON or TOML file, with its line.
 *
 * @param value text, a {@link Table}, {@link Items}, or anything else
 */
record ConfigNode(Object value, String where) {
  private record Table(Map<String, ConfigNode> entries) {}

  private record Items(List<ConfigNode> items) {}

  static ConfigNode json(String text, String name) {
    JsonFactory factory =
        JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
    try (JsonParser parser = factory.createParser(ObjectReadContext.empty(), text)) {
      if (parser.nextToken() == null) {
        throw new InputException(name + ": is empty. Add an allow, a deny or an ask list.");
      }
      ConfigNode root = json(parser, name);
      if (parser.nextToken() != null) {
        throw new InputException(
            name
                + ":"
                + parser.currentTokenLocation().getLineNr()
                + ": not valid JSON: there is more after its end.");
      }
      return root;
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      throw new InputException(
          name
              + line
              + ": not valid JSON: "
              + e.getOriginalMessage()
                  .replaceFirst(
                      "(?s) \\((start marker|not recognized|for \\w+ starting|\\d+, from).*", ""));
    }
  }

  private static ConfigNode json(JsonParser parser, String name) {
    String where = name + ":" + parser.currentTokenLocation().getLineNr();
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      Map<String, ConfigNode> entries = new LinkedHashMap<>();
      for (String key; (key = parser.nextName()) != null; ) {
        parser.nextToken();
        entries.put(key, json(parser, name));
      }
      return new ConfigNode(new Table(entries), where);
    } else if (token == JsonToken.START_ARRAY) {
      List<ConfigNode> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(json(parser, name));
      }
      return new ConfigNode(new Items(items), where);
    }
    return new ConfigNode(token == JsonToken.VALUE_STRING ? parser.getString() : token, where);
  }

  static ConfigNode toml(String text, String name) {
    return toml(TomlFile.parse(text, name).table(), name, 1, text.lines().toList());
  }

  private static ConfigNode toml(Object value, String name, int line, List<String> lines) {
    String where = name + ":" + line;
    if (value instanceof TomlTable table) {
      Map<String, ConfigNode> entries = new LinkedHashMap<>();
      table
          .entrySet()
          .forEach(entry ->
              entries.put(
                  entry.getKey(),
                  toml(
                      entry.getValue(),
                      name,
                      requireNonNull(table.inputPositionOf(List.of(entry.getKey()))).line(),
                      lines)));
      return new ConfigNode(new Table(entries), where);
    } else if (value instanceof TomlArray array) {
      List<ConfigNode> items = new ArrayList<>();
      for (int i = 0; i < array.size(); i++) {
        items.add(
            toml(
                array.get(i),
                name,
                firstLine(requireNonNull(array.inputPositionOf(i)), lines),
                lines));
      }
      return new ConfigNode(new Items(items), where);
    }
    return new ConfigNode(value, where);
  }

  /** The library places an item where the blanks and comments before it begin. */
  private static int firstLine(TomlPosition position, List<String> lines) {
    int line = position.line();
    String rest =
        lines
            .get(line - 1)
            .codePoints()
            .skip(position.column() - 1L)
            .mapToObj(Character::toString)
            .collect(joining());
    while ((rest.isBlank() || rest.strip().startsWith("#")) && line < lines.size()) {
      rest = lines.get(line++);
    }
    return line;
  }

  /**
   * @param keys none if any will do
   */
  Map<String, ConfigNode> table(String what, List<String> keys, Problems problems) {
    if (!(value instanceof Table(Map<String, ConfigNode> entries))) {
      problems.add(where, what + " must be a table, or in JSON an object.");
      return Map.of();
    }
    entries.forEach((key, entry) -> {
      if (key.equals("hooks")) {
        problems.add(entry.where, "hooks belong in sanity.toml, not in a policy.");
      } else if (!keys.isEmpty() && !keys.contains(key)) {
        problems.add(entry.where, "unknown key \"" + key + "\". " + Wording.suggest(key, keys));
      }
    });
    return entries;
  }

  List<ConfigNode> texts(String key, Problems problems) {
    String expected =
        key + " must be a list of rules in quotes, such as [\"Read\", \"Bash:npm test\"].";
    if (!(value instanceof Items(List<ConfigNode> items))) {
      problems.add(where, expected);
      return List.of();
    }
    items.stream()
        .filter(item -> !(item.value instanceof String))
        .forEach(item -> problems.add(item.where, expected));
    return items.stream().filter(item -> item.value instanceof String).toList();
  }
}
