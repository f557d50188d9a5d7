package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Exercism's Java exercises, run by the toolchain's {@code junit} in place of Gradle. */
final class JavaTrack implements Track {
  private static final String EXAMPLES = ".meta/src/reference/java";

  private static final Pattern LIBRARY =
      Pattern.compile(
          "(?m)^\\s*(?:testI|i)mplementation[ (]+(?:platform\\()?[\"']([\\w.-]+(?::[\\w.-]+){1,2})[\"']");

  @Override
  public String language() {
    return "java";
  }

  @Override
  public String extension() {
    return ".java";
  }

  @Override
  public boolean isTest(String path) {
    return path.startsWith("src/test/") && path.endsWith(".java");
  }

  @Override
  public String switchOn(String test) {
    String mark = "@(Disabled|Ignore)\\b(\\((\"[^\"\\n]*\")?\\))?[ \\t]*";
    return test.replaceAll("(?m)^[ \\t]*" + mark + "\\R", "").replaceAll(mark, "");
  }

  @Override
  public FileTree files(Exercise exercise) throws IOException {
    Map<String, FileData> files = new HashMap<>(exercise.handout().files());
    files.keySet().removeIf(path -> path.startsWith("gradle") || path.endsWith(".gradle"));
    return FileTree.of(files);
  }

  /** The folder often has more classes than the exercise lists. */
  @Override
  public FileTree reference(Exercise exercise) throws IOException {
    Map<String, FileData> files = new HashMap<>();
    exercise
        .source()
        .tree(EXAMPLES, path -> path.endsWith(extension()))
        .files()
        .forEach((path, data) -> files.put("src/main/java/" + path, data));
    return FileTree.of(files);
  }

  @Override
  public void commands(Exercise exercise, FileTree files, TomlWriter toml) {
    Stream<String> libraries =
        LIBRARY
            .matcher(exercise.source().text("build.gradle"))
            .results()
            .map(match -> match.group(1))
            .sorted();
    toml.table("validation").command(List.of("junit"));
    toml.table("setup")
        .command(Stream.concat(Stream.of("junit-fetch"), libraries).toList())
        .put("inputs", List.of());
  }
}
