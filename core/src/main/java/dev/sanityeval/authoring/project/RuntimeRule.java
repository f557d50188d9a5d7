package dev.sanityeval.authoring.project;

import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.config.ShippedToml;
import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** One table of runtimes.toml, which explains the keys. */
record RuntimeRule(
    String name,
    List<String> aliases,
    boolean optional,
    List<Version> preferred,
    Map<String, String> names,
    List<Source> pins,
    List<Source> ranges,
    List<Limit> limits) {

  /** A place in a project's files. */
  record Source(PathPatterns files, Pattern pattern, String template) {
    Optional<RuntimeRange> findIn(ProjectFiles project) {
      return project.matching(files).stream()
          .flatMap(path ->
              pattern
                  .matcher(project.text(path))
                  .results()
                  .limit(1)
                  .map(found -> new RuntimeRange(template.replace("{}", found.group(1)), path)))
          .findFirst();
    }

    private static Source read(TomlSection table) {
      return new Source(
          new PathPatterns(List.of(table.requiredText("files"))),
          Pattern.compile(table.requiredText("pattern")),
          table.text("as").orElse("{}"));
    }
  }

  record Limit(RuntimeRange when, String runtime, String range) {
    private static Limit read(TomlSection table) {
      return new Limit(
          new RuntimeRange(table.requiredText("when"), ""),
          table.requiredText("runtime"),
          table.requiredText("range"));
    }
  }

  static List<RuntimeRule> shipped() {
    return ShippedToml.read(
        "runtimes.toml", root -> root.tables("runtime").stream().map(RuntimeRule::read).toList());
  }

  /** For a package that only the user names. */
  static RuntimeRule plain(String name) {
    return new RuntimeRule(
        name, List.of(), false, List.of(), Map.of(), List.of(), List.of(), List.of());
  }

  private static RuntimeRule read(TomlSection table) {
    return new RuntimeRule(
        table.requiredText("name"),
        table.texts("aliases"),
        table.flag("optional").orElse(false),
        table.texts("prefer").stream().map(text -> Version.parse(text).orElseThrow()).toList(),
        table.variables("names"),
        table.tables("pin").stream().map(Source::read).toList(),
        table.tables("range").stream().map(Source::read).toList(),
        table.tables("limits").stream().map(Limit::read).toList());
  }

  /** The one version that the project names. It may be a word, such as nightly. */
  Optional<RuntimeRange> pinIn(ProjectFiles project) {
    return pins.stream()
        .flatMap(source -> source.findIn(project).stream())
        .findFirst()
        .map(pin ->
            new RuntimeRange(
                names.getOrDefault(pin.text().toLowerCase(Locale.ROOT), pin.text()), pin.origin()));
  }

  List<RuntimeRange> rangesIn(ProjectFiles project) {
    return ranges.stream().flatMap(source -> source.findIn(project).stream()).toList();
  }
}
