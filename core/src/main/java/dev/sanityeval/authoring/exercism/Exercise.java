package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.io.FileTree;
import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One Exercism exercise, as its {@code .meta/config.json} describes it.
 *
 * @param examples the files of the track's own solution, under {@code .meta}
 */
record Exercise(
    SourceFolder source,
    String slug,
    String blurb,
    List<String> stubs,
    List<String> tests,
    List<String> examples) {
  static final String CONFIG = ".meta/config.json";

  private static final List<String> STATEMENT =
      List.of(".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md");

  /**
   * @throws InputException if the file is damaged, or a path in it leaves the exercise
   */
  static Exercise read(SourceFolder source, String slug) {
    JsonNode config = object(source, CONFIG);
    // A concept exercise calls its solution an exemplar.
    String example = config.path("files").has("exemplar") ? "exemplar" : "example";
    return new Exercise(
        source,
        slug,
        config.path("blurb").asString(""),
        paths(source, config, "solution"),
        paths(source, config, "test"),
        paths(source, config, example));
  }

  static JsonNode object(SourceFolder source, String path) {
    return Json.parseObject(source.text(path))
        .orElseThrow(
            () -> new InputException(source.show(path) + ": is no JSON object. Mend its syntax."));
  }

  private static List<String> paths(SourceFolder source, JsonNode config, String key) {
    JsonNode paths = config.path("files").path(key);
    if (!paths.isArray() || paths.isEmpty() || !paths.valueStream().allMatch(JsonNode::isString)) {
      throw new InputException(
          "%s: files.%s is no list of paths. Name at least one file there."
              .formatted(source.show(CONFIG), key));
    }
    return paths
        .valueStream()
        .map(path -> SourceFolder.inside(path.asString()).toString())
        .toList();
  }

  /** What a student reads, without the hints. */
  String statement() {
    return STATEMENT.stream()
        .filter(path -> source.has(path) || path.equals(".docs/instructions.md"))
        .map(path -> source.text(path).strip())
        .collect(Collectors.joining("\n\n", "", "\n"));
  }

  /** What a student gets. The folders whose names start with a dot hold answers. */
  FileTree handout() throws IOException {
    FileTree files =
        source.tree(
            "", path -> !isAnswer(path) && !path.matches("(?s)(node_modules|target|build)/.*"));
    for (String path : files.paths()) {
      if (isAnswer(source.resolved(path))) {
        throw new InputException(source.show(path) + ": is a link to an answer. Delete it.");
      }
    }
    for (String path : Stream.concat(stubs.stream(), tests.stream()).toList()) {
      if (!files.has(path)) {
        throw new InputException(
            "%s: lists %s, which is missing or is not for a student's eyes. Mend the list."
                .formatted(source.show(CONFIG), path));
      }
    }
    return files;
  }

  private boolean isAnswer(String path) {
    return path.startsWith(".") || path.contains("/.") || examples.contains(path);
  }
}
