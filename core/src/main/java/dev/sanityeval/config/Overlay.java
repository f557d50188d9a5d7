package dev.sanityeval.config;

import dev.sanityeval.storage.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A part of how an agent is started.
 *
 * @param files by their path in the fresh HOME
 */
public record Overlay(List<String> args, Map<String, Template> env, Map<String, String> files) {
  public static final Overlay EMPTY = new Overlay(List.of(), Map.of(), Map.of());

  static Overlay read(Section table) {
    Map<String, Template> env = new TreeMap<>();
    table
        .variables("env")
        .forEach((key, text) -> env.put(key, new Template(text, table.where("env", key))));
    Map<String, String> files = new TreeMap<>();
    Section contents = table.table("files");
    for (String path : contents.keys()) {
      contents.text(path).ifPresent(text -> files.put(underHome(path, table, "files"), text));
    }
    return new Overlay(table.texts("args"), env, files);
  }

  /** A path that a key gives, relative to HOME. */
  static String underHome(String typed, Section table, String key) {
    String path = typed.replaceFirst("^~/", "");
    if (!path.matches("[^/\\p{Cc}]+(/[^/\\p{Cc}]+)*")
        || ("/" + path + "/").matches(".*/\\.\\.?/.*")) {
      table.problem(key, "has a path that is not below HOME. Write it like .config/tool/file.");
    }
    return path;
  }

  /** With another's arguments after its own. Of one file, JSON is merged and other text joined. */
  public Overlay under(Overlay upper) {
    Map<String, Template> allEnv = new TreeMap<>(upper.env);
    // The first is the agent's main table, where the user's own variables are.
    allEnv.putAll(env);
    Map<String, String> allFiles = new TreeMap<>(files);
    upper.files.forEach((path, text) ->
        allFiles.merge(
            path,
            text,
            (low, high) ->
                Json.parseSettings(low)
                    .flatMap(base ->
                        Json.parseSettings(high).map(more -> Json.pretty(merge(base, more))))
                    .orElse(low + "\n" + high)));
    return new Overlay(
        Stream.concat(args.stream(), upper.args.stream()).toList(), allEnv, allFiles);
  }

  private static JsonNode merge(JsonNode base, JsonNode more) {
    if (!base.isObject() || !more.isObject()) {
      return more;
    }
    more.forEachEntry((key, value) -> base.asObject().set(key, merge(base.path(key), value)));
    return base;
  }

  /** Without the keys that a preset reads from the user's environment, which a login replaces. */
  public Overlay withoutPresetKeys() {
    Map<String, Template> rest = new TreeMap<>(env);
    rest.values()
        .removeIf(
            value -> value.where().equals(SettingsLoader.PRESET) && !value.variables().isEmpty());
    return new Overlay(args, rest, files);
  }

  public boolean mentions(String placeholder) {
    return Stream.of(
            args.stream(), env.values().stream().map(Template::text), files.values().stream())
        .flatMap(texts -> texts)
        .anyMatch(text -> text.contains(placeholder));
  }
}
