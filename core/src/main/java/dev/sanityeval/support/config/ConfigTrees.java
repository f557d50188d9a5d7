package dev.sanityeval.support.config;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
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

/** Parses JSON or TOML into the same tree as {@link YamlFile}, with a line for every list item. */
public record ConfigTrees(String fileName, Problems problems) {
  /** The text must not be blank. A syntax error or a duplicate key throws InputException. */
  public ConfigNode json(String text) {
    JsonFactory factory =
        JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
    try (JsonParser parser = factory.createParser(ObjectReadContext.empty(), text)) {
      parser.nextToken();
      ConfigNode root = fromJson(parser);
      if (parser.nextToken() != null) {
        String where = fileName + ":" + parser.currentTokenLocation().getLineNr();
        throw new InputException(where + ": not valid JSON: there is more after its end.");
      }
      return root;
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      String parserDetail = "(?s) \\((start marker|not recognized|for \\w+ starting|\\d+, from).*";
      String cause = e.getOriginalMessage().replaceFirst(parserDetail, "");
      throw new InputException(fileName + line + ": not valid JSON: " + cause);
    }
  }

  /** A syntax error throws InputException. */
  public ConfigNode toml(String text) {
    return fromToml(TomlFile.parse(text, fileName).table(), 1, text.lines().toList());
  }

  private ConfigNode fromJson(JsonParser parser) {
    int line = parser.currentTokenLocation().getLineNr();
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      Map<String, ConfigNode> fields = new LinkedHashMap<>();
      for (String key; (key = parser.nextName()) != null; ) {
        parser.nextToken();
        fields.put(key, fromJson(parser));
      }
      return node(new ConfigNode.Fields(fields), line);
    } else if (token == JsonToken.START_ARRAY) {
      List<ConfigNode> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(fromJson(parser));
      }
      return node(new ConfigNode.Items(items), line);
    }
    return node(new ConfigNode.Scalar(parser.getString(), token != JsonToken.VALUE_STRING), line);
  }

  private ConfigNode fromToml(Object value, int line, List<String> lines) {
    if (value instanceof TomlTable table) {
      Map<String, ConfigNode> fields = new LinkedHashMap<>();
      for (var entry : table.entrySet()) {
        int keyLine = requireNonNull(table.inputPositionOf(List.of(entry.getKey()))).line();
        fields.put(entry.getKey(), fromToml(entry.getValue(), keyLine, lines));
      }
      return node(new ConfigNode.Fields(fields), line);
    } else if (value instanceof TomlArray array) {
      List<ConfigNode> items = new ArrayList<>();
      for (int i = 0; i < array.size(); i++) {
        int itemLine = firstLine(requireNonNull(array.inputPositionOf(i)), lines);
        items.add(fromToml(array.get(i), itemLine, lines));
      }
      return node(new ConfigNode.Items(items), line);
    }
    return node(new ConfigNode.Scalar(value.toString(), !(value instanceof String)), line);
  }

  /** tomlj gives an item the position at which the blanks and comments before it begin. */
  private static int firstLine(TomlPosition position, List<String> lines) {
    int line = position.line();
    String rest = lines.get(line - 1).replaceFirst("(?s).{0," + (position.column() - 1) + "}", "");
    while ((rest.isBlank() || rest.strip().startsWith("#")) && line < lines.size()) {
      rest = lines.get(line++);
    }
    return line;
  }

  private ConfigNode node(ConfigNode.Content content, int line) {
    return new ConfigNode(content, "the value", fileName + ":" + line, problems);
  }
}
