package dev.sanityeval.authoring.project;

import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.config.ShippedToml;
import dev.sanityeval.support.config.TomlSection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One table of build-tools.toml, which explains the keys. Its scripts have the shared ones filled
 * in.
 */
public record BuildTool(
    String name,
    String language,
    PathPatterns when,
    Pattern containing,
    List<String> programs,
    @Nullable String runner,
    @Nullable String wrapper,
    String reader,
    List<String> runtimes,
    PathPatterns manifests,
    PathPatterns lock,
    boolean onlyManifests,
    List<String> tests,
    Map<String, String> variables,
    String setup,
    String build,
    PathPatterns buildOutputs) {

  private static final Pattern PLACEHOLDER = Pattern.compile("@([a-z_]+)@");

  static List<BuildTool> shipped() {
    return ShippedToml.read(
        "build-tools.toml",
        root -> {
          Map<String, String> scripts = root.variables("scripts");
          return root.tables("tool").stream()
              .map(table -> read(table, scripts, root.table("env")))
              .toList();
        });
  }

  private static BuildTool read(TomlSection table, Map<String, String> scripts, TomlSection env) {
    return new BuildTool(
        table.requiredText("name"),
        table.requiredText("language"),
        PathPatterns.read(table, "when"),
        Pattern.compile(table.text("containing").orElse("")),
        table.texts("programs"),
        table.text("runner").orElse(null),
        table.text("wrapper").orElse(null),
        table.text("reader").orElse(""),
        table.texts("runtimes"),
        PathPatterns.read(table, "manifests"),
        PathPatterns.read(table, "lock"),
        table.flag("only_manifests").orElse(false),
        table.texts("tests"),
        table.text("env").map(env::variables).orElse(Map.of()),
        fill(table.requiredText("setup"), scripts),
        fill(table.text("build").orElse(""), scripts),
        PathPatterns.read(table, "build_outputs"));
  }

  /** Replaces each {@code @name@} that has a value, and nothing within the values. */
  static String fill(String script, Map<String, String> values) {
    return PLACEHOLDER
        .matcher(script)
        .replaceAll(
            found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
  }

  boolean isUsedBy(ProjectFiles project) {
    return project.matching(when).stream()
        .anyMatch(path -> containing.matcher(project.text(path)).find());
  }
}
