package dev.sanityeval.authoring.prompt;

import com.google.re2j.Pattern;
import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.config.ShippedToml;
import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table of source-syntax.toml, which explains the keys. */
record Syntax(
    String name,
    PathPatterns files,
    Pattern literals,
    Pattern test,
    boolean indented,
    List<Pattern> declarations,
    Pattern privateDeclaration,
    Pattern doc,
    @Nullable Pattern importLine) {

  private static final List<Syntax> SHIPPED =
      ShippedToml.read(
          "source-syntax.toml",
          root -> root.tables("language").stream().map(Syntax::read).toList());

  static Optional<Syntax> of(String path) {
    return SHIPPED.stream().filter(syntax -> syntax.files.matches(path)).findFirst();
  }

  private static Syntax read(TomlSection table) {
    return new Syntax(
        table.requiredText("name"),
        PathPatterns.read(table, "files"),
        Pattern.compile(table.requiredText("literals")),
        Pattern.compile(table.requiredText("test")),
        table.flag("indented").orElse(false),
        table.texts("declarations").stream().map(Pattern::compile).toList(),
        Pattern.compile(table.requiredText("private")),
        Pattern.compile(table.requiredText("doc")),
        table.text("import").map(Pattern::compile).orElse(null));
  }
}
