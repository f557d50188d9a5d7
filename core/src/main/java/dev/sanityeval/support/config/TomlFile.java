package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.TextFiles;
import java.nio.file.Path;
import java.util.List;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/**
 * A parsed TOML file, or one table in it.
 *
 * @param name what messages call the file
 * @param showLines false for text that the user has no file of
 */
public record TomlFile(String name, TomlTable table, boolean showLines) {
  private static final int MAX_SYNTAX_ERRORS = 5;

  /**
   * @throws InputException with the line of each syntax error
   */
  public static TomlFile read(Path file, String name) {
    return parse(TextFiles.read(file, name), name);
  }

  public static TomlFile parse(String text, String name) {
    TomlParseResult parsed = Toml.parse(text);
    if (parsed.hasErrors()) {
      throw new InputException(
          parsed.errors().stream().limit(MAX_SYNTAX_ERRORS).map(e -> describe(name, e)).toList());
    }
    return new TomlFile(name, parsed, true);
  }

  /** Settings from an origin such as "default", "preset" or an environment variable. */
  static TomlFile generated(String text, String origin) {
    return new TomlFile(origin, parse(text, origin).table, false);
  }

  TomlFile subTable(TomlTable inner) {
    return new TomlFile(name, inner, showLines);
  }

  private static String describe(String name, TomlParseError error) {
    return "%s:%d: not valid TOML at column %d: %s"
        .formatted(name, error.position().line(), error.position().column(), error.getMessage());
  }

  String where(String key) {
    var position = showLines ? table.inputPositionOf(List.of(key)) : null;
    return position == null ? name : name + ":" + position.line();
  }
}
