package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Parses YAML, with size and depth limits that also apply after aliases are expanded. */
public final class YamlFile {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_VALUES = 500_000;
  private static final int MAX_CHARS = 16 << 20;
  private static final String MERGE = "<<";

  private final String fileName;
  private final Problems problems;
  private int values;
  private long chars;

  private YamlFile(String fileName, Problems problems) {
    this.fileName = fileName;
    this.problems = problems;
  }

  /**
   * The documents of a file that are not empty, with aliases and merge keys expanded.
   *
   * @param problems collects recoverable errors, during parsing and when values are read later
   * @throws InputException if it is not YAML, or is over a limit
   */
  public static List<ConfigNode> parse(String text, String fileName, Problems problems) {
    return new YamlFile(fileName, problems).documents(text);
  }

  private List<ConfigNode> documents(String text) {
    LoadSettings settings = LoadSettings.builder().setMaxAliasesForCollections(MAX_VALUES).build();
    List<ConfigNode> documents = new ArrayList<>();
    try {
      // The composer recurses, so the depth is checked before it starts.
      int depth = 0;
      for (Event event : new Parse(settings).parseString(text)) {
        depth += event instanceof CollectionStartEvent ? 1 : 0;
        depth -= event instanceof CollectionEndEvent ? 1 : 0;
        checkDepth(depth, where(event.getStartMark()));
        if (event instanceof ScalarEvent scalar
            && scalar.getTag().filter(tag -> tag.startsWith("!")).isPresent()) {
          problems.add(
              where(event.getStartMark()),
              "YAML takes a word that starts with ! for a tag. Put the text in quotes.");
        }
      }
      for (Node root : new Compose(settings).composeAllFromString(text)) {
        documents.add(expand(root, "the file", where(root.getStartMark()), 0));
      }
    } catch (MarkedYamlEngineException e) {
      throw new InputException(
          "%s: not valid YAML: %s. %s"
              .formatted(where(e.getProblemMark()), e.getProblem(), advice(e, text)));
    } catch (ReaderException e) {
      int at = Math.max(0, text.indexOf(e.getCodePoint()));
      throw new InputException(
          "%s:%d: holds the control character U+%04X. Remove it, and save the file as UTF-8."
              .formatted(fileName, text.substring(0, at + 1).lines().count(), e.getCodePoint()));
    } catch (YamlEngineException e) {
      throw new InputException(fileName + ": not valid YAML: " + e.getMessage());
    }
    return documents.stream().filter(ConfigNode::exists).toList();
  }

  private static String advice(MarkedYamlEngineException error, String text) {
    if (text.contains(":\u00A0") || text.contains("\n\u00A0")) {
      return "The file has no-break spaces, as text copied from a page does. Make them plain spaces.";
    }
    String problem = String.valueOf(error.getProblem());
    if (problem.contains("escape")) {
      return "Put text that has a backslash in 'single quotes'.";
    }
    return problem.contains("TAB")
        ? "Indent with spaces."
        : "Check the indentation, and put text that has : # * [ or { in quotes.";
  }

  /**
   * @param where the line of its key, for a value that has one
   */
  private ConfigNode expand(Node node, String name, String where, int depth) {
    checkDepth(depth, where);
    chars += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
    if (++values > MAX_VALUES || chars > MAX_CHARS) {
      throw new InputException(
          where
              + ": with its aliases written out, the file is over the limit of 500,000 values or 16"
              + " MiB. Use fewer aliases, or split the file.");
    }
    ConfigNode.Content content =
        switch (node) {
          case ScalarNode scalar -> new ConfigNode.Scalar(scalar.getValue(), scalar.isPlain());
          case SequenceNode list ->
              new ConfigNode.Items(
                  list.getValue().stream()
                      .map(item ->
                          expand(item, "an item of " + name, where(item.getStartMark()), depth + 1))
                      .toList());
          default -> fields((MappingNode) node, depth + 1);
        };
    return new ConfigNode(content, name, where, problems);
  }

  private ConfigNode.Fields fields(MappingNode mapping, int depth) {
    Map<String, ConfigNode> fields = new LinkedHashMap<>();
    List<ConfigNode> merged = new ArrayList<>();
    for (NodeTuple field : mapping.getValue()) {
      String where = where(field.getKeyNode().getStartMark());
      if (!(field.getKeyNode() instanceof ScalarNode key)) {
        problems.add(where, "a key must be text. Put text that starts with { or [ in quotes.");
        continue;
      }
      chars += key.getValue().length();
      String name = Wording.shorten(key.getValue(), 100);
      ConfigNode value = expand(field.getValueNode(), name, where, depth);
      if (key.isPlain() && name.equals(MERGE)) {
        merged.addAll(value.items());
      } else if (fields.put(key.getValue(), value) != null) {
        problems.add(where, name + " is given twice. Keep one.");
      }
    }
    merged.forEach(other -> other.fields().forEach(fields::putIfAbsent));
    return new ConfigNode.Fields(fields);
  }

  private static void checkDepth(int depth, String where) {
    if (depth > MAX_DEPTH) {
      throw new InputException(
          "%s: is nested deeper than the limit of %d, aliases included. Flatten it."
              .formatted(where, MAX_DEPTH));
    }
  }

  private String where(Optional<Mark> mark) {
    return fileName + mark.map(at -> ":" + (at.getLine() + 1)).orElse("");
  }
}
