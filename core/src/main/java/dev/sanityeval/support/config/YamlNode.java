package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.Json;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A value in a YAML file, with its line. One of the wrong kind is reported and then reads as
 * absent, so that all faults are found in one pass.
 */
public final class YamlNode {
  private static final String NUMBER =
      "[-+]?(\\d{1,18}(\\.\\d{0,18})?|\\.\\d{1,18})([eE][-+]?\\d{1,2})?";

  sealed interface Content {}

  /**
   * @param plain whether it has no quotes, and so may be a number or a flag
   */
  record Scalar(String text, boolean plain) implements Content {}

  record Items(List<YamlNode> items) implements Content {}

  record Fields(Map<String, YamlNode> fields) implements Content {}

  private static final Content NOTHING = new Scalar("", true);

  private final Content content;
  private final String name;
  private final String where;
  private final Problems problems;
  private final Set<String> asked = new LinkedHashSet<>();

  YamlNode(Content content, String name, String where, Problems problems) {
    this.content = content;
    this.name = name;
    this.where = where;
    this.problems = problems;
  }

  /** The file and the line. */
  public String where() {
    return where;
  }

  /** False for a key that is missing, or has nothing after it. */
  public boolean exists() {
    return !content.equals(NOTHING);
  }

  public boolean isMapping() {
    return content instanceof Fields;
  }

  public boolean isList() {
    return content instanceof Items;
  }

  /** Reports a fault in a sentence whose subject is this value's key. */
  public void problem(String predicate) {
    problems.add(where, name + " " + predicate);
  }

  /** Reports a fault in a sentence of its own. */
  public void fault(String sentence) {
    problems.add(where, sentence);
  }

  /** The value of a key, which thereby counts as known. */
  public YamlNode get(String key) {
    asked.add(key);
    return fields().getOrDefault(key, new YamlNode(NOTHING, key, where, problems));
  }

  public Map<String, YamlNode> fields() {
    if (content instanceof Fields(Map<String, YamlNode> fields)) {
      return fields;
    }
    if (exists()) {
      problem("must be keys with values, as in {key: value}.");
    }
    return Map.of();
  }

  /** Reports each key that {@link #get} was not asked for. */
  public void rejectUnknownKeys() {
    fields()
        .forEach((key, value) -> {
          if (!asked.contains(key)) {
            value.fault("unknown key \"" + value.name + "\". " + Wording.suggest(key, asked));
          }
        });
  }

  /** A lone value is a list of one. */
  public List<YamlNode> items() {
    if (content instanceof Items(List<YamlNode> items)) {
      return items;
    }
    return exists() ? List.of(this) : List.of();
  }

  /** As it was typed, even if it looks like a number. */
  public Optional<String> text() {
    if (content instanceof Scalar scalar) {
      return Optional.of(scalar.text()).filter(_ -> exists());
    }
    problem("must be text. Put it in quotes.");
    return Optional.empty();
  }

  /**
   * @param example what to write, for the message
   */
  public String requiredText(String example) {
    if (content instanceof Scalar scalar && scalar.text().isBlank()) {
      problem("is missing. Write, for example, `%s: %s`.".formatted(name, example));
    }
    return text().orElse("");
  }

  public boolean flag() {
    String word = text().orElse("false").strip();
    if (!word.matches("(?i)true|false|yes|no")) {
      problem("must be true or false.");
    }
    return word.matches("(?i)true|yes");
  }

  public Optional<Double> number(double least, double max) {
    return number(least, max, false);
  }

  public Optional<Long> wholeNumber(long least, long max) {
    return number((double) least, (double) max, true).map(Double::longValue);
  }

  private Optional<Double> number(double least, double max, boolean whole) {
    Optional<Double> number =
        Optional.of(content instanceof Scalar scalar ? scalar.text().strip() : "")
            .filter(text -> text.matches(NUMBER))
            .map(Double::valueOf)
            .filter(value -> value >= least && value <= max && (!whole || value % 1 == 0));
    if (number.isEmpty() && exists()) {
      problem(
          "must be a %snumber from %s to %s."
              .formatted(whole ? "whole " : "", Wording.number(least), Wording.number(max)));
    }
    return number;
  }

  /** One of some lower-case words, typed in any case. */
  public Optional<String> choice(Collection<String> words) {
    Optional<String> typed = text().map(word -> word.strip().toLowerCase(Locale.ROOT));
    typed
        .filter(word -> !words.contains(word))
        .ifPresent(word ->
            fault(
                "unknown %s \"%s\". %s"
                    .formatted(name, Wording.shorten(word, 100), Wording.suggest(word, words))));
    return typed.filter(words::contains);
  }

  /** By YAML 1.2's rules for what has no quotes. */
  public JsonNode json() {
    return switch (content) {
      case Items(List<YamlNode> items) ->
          Json.object().arrayNode().addAll(items.stream().map(YamlNode::json).toList());
      case Fields(Map<String, YamlNode> fields) -> {
        ObjectNode object = Json.object();
        fields.forEach((key, value) -> object.set(key, value.json()));
        yield object;
      }
      case Scalar(String text, boolean plain)
          when plain && text.matches(NUMBER + "|(?i)true|false|null|~|") ->
          Json.parse(text.matches("~?") ? "null" : text.toLowerCase(Locale.ROOT))
              .orElseGet(() -> Json.object().numberNode(new BigDecimal(text)));
      case Scalar scalar -> Json.object().stringNode(scalar.text());
    };
  }

  /** Reads a value by rules of its own, whose faults already name their place. */
  public <T> Optional<T> attempt(Supplier<T> reading) {
    return problems.attempt(reading);
  }
}
