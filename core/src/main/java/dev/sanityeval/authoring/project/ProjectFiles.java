package dev.sanityeval.authoring.project;

import dev.sanityeval.domain.task.PathPatterns;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.util.List;
import org.tomlj.Toml;
import tools.jackson.databind.JsonNode;

/** Reads a project's own files. One that is missing or malformed reads as empty. */
record ProjectFiles(FileTree tree) {

  boolean has(String path) {
    return tree.has(path);
  }

  List<String> matching(PathPatterns patterns) {
    return tree.paths().stream().filter(patterns::matches).toList();
  }

  List<String> matching(String... patterns) {
    return matching(new PathPatterns(List.of(patterns)));
  }

  String text(String path) {
    FileData file = tree.files().get(path);
    return file == null ? "" : file.text().replace("\uFEFF", "").replace("\r\n", "\n");
  }

  JsonNode json(String path) {
    return Json.parseObject(text(path)).orElseGet(Json::object);
  }

  JsonNode toml(String path) {
    return Json.parseObject(Toml.parse(text(path)).toJson()).orElseGet(Json::object);
  }

  static List<String> texts(JsonNode list) {
    return list.valueStream().filter(JsonNode::isString).map(JsonNode::asString).toList();
  }

  /** The folders that have this file and match a workspace's patterns, but not the top one. */
  List<String> members(String manifest, List<String> globs) {
    List<String> patterns =
        globs.stream()
            .filter(glob -> !glob.contains("..") && !glob.matches("!?\\.?/?"))
            .map(glob ->
                glob.replaceFirst("^(!?)(\\./)?", "$1/").replaceFirst("/$", "") + "/" + manifest)
            .toList();
    try {
      return matching(new PathPatterns(patterns)).stream()
          .filter(path -> path.endsWith("/" + manifest) && !path.contains("node_modules/"))
          .map(path -> path.substring(0, path.lastIndexOf('/')))
          .toList();
    } catch (IllegalArgumentException _) {
      return List.of();
    }
  }
}
