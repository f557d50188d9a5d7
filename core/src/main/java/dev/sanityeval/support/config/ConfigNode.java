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
 * A value in a YAML, JSON or TOML file, with its line. A value of the wrong type is reported and
 * then reads as absent, so that all errors are found in one pass.
 */
public final class ConfigNode {
  private static final String NUMBER =
      "[-+]?(\\d{1,18}(\\.\\d{0,18})?|\\.\\d{1,18})([eE][-+]?\\d{1,2})?";

  sealed interface Content {}

  /**
   * @param plain whether it has no quotes, and so may be a number or a flag
   */
  record Scalar(String text, boolean plain) implements Content {}

  record Items(List<ConfigNode> items) implements Content {}

  record Fields(Map<String, ConfigNode> fields) implements Content {}

  private static final Content ABSENT = new Scalar("", true);

  private final Content content;
  private final String name;
  private final String where;
  private final Problems problems;
  private final Set<String> knownKeys = new LinkedHashSet<>();

  ConfigNode(Content content, String name, String where, Problems problems) {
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
    return !content.equals(ABSENT);
  }

  public boolean isMapping() {
    return content instanceof Fields;
  }

  public boolean isList() {
    return content instanceof Items;
  }

  /** Whether it is a string in quotes, which is the only kind of string in JSON and TOML. */
  public boolean isQuotedText() {
    return content instanceof Scalar scalar && !scalar.plain();
  }

  /** Reports an error whose message starts with this value's key. */
  public void problem(String predicate) {
    problems.add(where, name + " " + predicate);
  }

  /** Reports an error whose message is a whole sentence. */
  public void error(String sentence) {
    problems.add(where, sentence);
  }

  /** Returns the value of a key, and marks the key as known. */
  public ConfigNode get(String key) {
    knownKeys.add(key);
    return fields().getOrDefault(key, new ConfigNode(ABSENT, key, where, problems));
  }

  public Map<String, ConfigNode> fields() {
    if (content instanceof Fields(Map<String, ConfigNode> fields)) {
      return fields;
    }
    if (exists()) {
      problem("must be keys with values, as in {key: value}.");
    }
    return Map.of();
  }

  /** Reports each key that {@link #get} was not asked for. */
  public void rejectUnknownKeys() {
    for (var field : fields().entrySet()) {
      if (!knownKeys.contains(field.getKey())) {
        String fix = Wording.suggest(field.getKey(), knownKeys);
        field.getValue().error("unknown key \"" + field.getValue().name + "\". " + fix);
      }
    }
  }

  /** A single value is read as a list of one item. */
  public List<ConfigNode> items() {
    if (content instanceof Items(List<ConfigNode> items)) {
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

  public Optional<Double> number(double min, double max) {
    return number(min, max, false);
  }

  public Optional<Long> wholeNumber(long min, long max) {
    return number((double) min, (double) max, true).map(Double::longValue);
  }

  private Optional<Double> number(double min, double max, boolean whole) {
    Optional<Double> number =
        Optional.of(content instanceof Scalar scalar ? scalar.text().strip() : "")
            .filter(text -> text.matches(NUMBER))
            .map(Double::valueOf)
            .filter(value -> value >= min && value <= max && (!whole || value % 1 == 0));
    if (number.isEmpty() && exists()) {
      problem(
          "must be a %snumber from %s to %s."
              .formatted(whole ? "whole " : "", Wording.number(min), Wording.number(max)));
    }
    return number;
  }

  /** One of some lower-case words, typed in any case. */
  public Optional<String> choice(Collection<String> words) {
    Optional<String> typed = text().map(word -> word.strip().toLowerCase(Locale.ROOT));
    if (typed.isPresent() && !words.contains(typed.get())) {
      String fix = Wording.suggest(typed.get(), words);
      error("unknown %s \"%s\". %s".formatted(name, Wording.shorten(typed.get(), 100), fix));
    }
    return typed.filter(words::contains);
  }

  /** Converts to JSON. Unquoted scalars get their types by the rules of YAML 1.2. */
  public JsonNode json() {
    return switch (content) {
      case Items(List<ConfigNode> items) ->
          Json.object().arrayNode().addAll(items.stream().map(ConfigNode::json).toList());
      case Fields(Map<String, ConfigNode> fields) -> {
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

  /** Runs a custom parser and collects its errors, which must already name their location. */
  public <T> Optional<T> attempt(Supplier<T> reading) {
    return problems.attempt(reading);
  }
}
