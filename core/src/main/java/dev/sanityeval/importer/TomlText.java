package dev.sanityeval.importer;

import static java.util.stream.Collectors.joining;

import dev.sanityeval.problem.Wording;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Writes TOML in the order given, for people to read and edit. Any text stays a value. */
public final class TomlText {
  private static final int LONGEST_LINE = 100;

  private final StringBuilder text = new StringBuilder();

  public TomlText comment(String line) {
    text.append("# ").append(Wording.oneLine(line)).append('\n');
    return this;
  }

  /** Starts a table, which holds the keys that follow. */
  public TomlText table(String... path) {
    text.append(Stream.of(path).map(TomlText::key).collect(joining(".", "\n[", "]\n")));
    return this;
  }

  public TomlText put(String key, String value) {
    return line(key, quote(value));
  }

  public TomlText put(String key, long value) {
    return line(key, Long.toString(value));
  }

  public TomlText put(String key, double value) {
    return line(key, Wording.number(value));
  }

  public TomlText put(String key, boolean value) {
    return line(key, Boolean.toString(value));
  }

  public TomlText put(String key, Collection<String> values) {
    List<String> quoted = values.stream().map(TomlText::quote).toList();
    String flat = "[" + String.join(", ", quoted) + "]";
    return line(
        key,
        key.length() + flat.length() < LONGEST_LINE
            ? flat
            : "[\n  " + String.join(",\n  ", quoted) + ",\n]");
  }

  /** The keys {@code command} and {@code args}. */
  public TomlText command(List<String> words) {
    put("command", words.getFirst());
    return words.size() == 1 ? this : put("args", words.subList(1, words.size()));
  }

  private TomlText line(String key, String value) {
    text.append(key(key)).append(" = ").append(value).append('\n');
    return this;
  }

  private static String key(String key) {
    return key.matches("[\\w-]+") ? key : quote(key);
  }

  /** Toml.tomlEscape would write {@code \'}, which is not TOML, and make accents unreadable. */
  private static String quote(String value) {
    StringBuilder quoted = new StringBuilder("\"");
    value
        .codePoints()
        .forEach(c -> {
          switch (c) {
            case '"', '\\' -> quoted.append('\\').appendCodePoint(c);
            case '\n' -> quoted.append("\\n");
            default ->
                quoted.append(
                    Character.isISOControl(c) ? "\\u%04x".formatted(c) : Character.toString(c));
          }
        });
    return quoted.append('"').toString();
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
