package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.io.FileTree;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Exercism's JavaScript exercises. */
final class JavaScriptTrack implements Track {
  @Override
  public String language() {
    return "javascript";
  }

  @Override
  public String extension() {
    return ".js";
  }

  @Override
  public boolean isTest(String path) {
    return path.endsWith(".spec.js");
  }

  @Override
  public String switchOn(String test) {
    return test.replaceAll("(?<![\\w.$])x(test|it|describe)(?=\\s*\\(|\\.each\\b)", "$1")
        .replaceAll("(?<![\\w.$])(test|it|describe)\\.skip\\b", "$1");
  }

  /** The packages are named in the command, so that exercises that agree share one download. */
  @Override
  public void commands(Exercise exercise, FileTree files, TomlWriter toml) {
    JsonNode manifest = Exercise.object(exercise.source(), "package.json");
    List<String> packages =
        Stream.of("dependencies", "devDependencies")
            .flatMap(key -> manifest.path(key).propertyStream())
            .filter(entry -> !entry.getKey().matches("@types/.*|.*(eslint|prettier).*"))
            .map(entry -> entry.getKey() + "@" + entry.getValue().asString("*"))
            .sorted()
            .toList();
    List<String> command = new ArrayList<>(List.of("npm", "test"));
    if (manifest.at("/scripts/test").asString("").matches("jest( [^;&|]*)?")) {
      // With Jest's own 5 seconds, a busy machine would fail a test.
      command.addAll(List.of("--", "--testTimeout=60000"));
    }
    toml.table("validation").command(command);
    if (!packages.isEmpty()) {
      List<String> install =
          new ArrayList<>(List.of("npm", "install", "--ignore-scripts", "--prefix=.", "--"));
      install.addAll(packages);
      toml.table("setup")
          .command(install)
          .put("inputs", List.of())
          .put("outputs", List.of("node_modules"));
    }
  }
}
