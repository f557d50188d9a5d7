package dev.sanityeval.authoring.exercism;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The Exercism languages that can be imported, and what differs between them. */
enum Track {
  GO(".go", ".*_test\\.go"),
  /** Run by the toolchain's {@code junit} in place of Gradle. */
  JAVA(".java", "src/test/.*\\.java"),
  JAVASCRIPT(".js", ".*\\.spec\\.js"),
  PYTHON(".py", ".*_test\\.py"),
  RUST(".rs", "tests/[^/]+\\.rs");

  private static final Pattern GO_BONUS = Pattern.compile("(?m)^//go:build bonus$");
  private static final String JAVA_EXAMPLES = ".meta/src/reference/java";

  private static final Pattern GRADLE_LIBRARY =
      Pattern.compile(
          "(?m)^\\s*(?:testI|i)mplementation[ (]+(?:platform\\()?[\"']([\\w.-]+(?::[\\w.-]+){1,2})[\"']");

  private static final String CARGO_TOML = "Cargo.toml";
  private static final String EXAMPLE_CARGO_TOML = ".meta/Cargo-example.toml";

  /** A table of dependencies with a key in it, or a table for one dependency. */
  private static final Pattern CRATES =
      Pattern.compile("(?m)^\\[[\\w-]*dependencies(\\.|\\](?:\\s|#.*+)*+\\w)");

  final String extension;
  private final String testPaths;

  Track(String extension, String testPaths) {
    this.extension = extension;
    this.testPaths = testPaths;
  }

  /** The name of its toolchain. */
  String language() {
    return Wording.nameOf(this);
  }

  /** Whether a file holds tests. An exercise does not always list all of them. */
  boolean isTest(String path) {
    return path.matches("(?s)" + testPaths);
  }

  /** A test file without the marks that skip tests. */
  String enableTests(String test) {
    return switch (this) {
      case GO ->
          GO_BONUS.matcher(test).find()
              ? test.replaceAll("(?m)^//(go:build| \\+build) bonus\\R", "")
              : test;
      case JAVA -> without("@(Disabled|Ignore)\\b(\\((\"[^\"\\n]*\")?\\))?[ \\t]*", test);
      case JAVASCRIPT ->
          test.replaceAll("(?<![\\w.$])x(test|it|describe)(?=\\s*\\(|\\.each\\b)", "$1")
              .replaceAll("(?<![\\w.$])(test|it|describe)\\.skip\\b", "$1");
      case PYTHON ->
          test.replaceAll("(?m)^[ \\t]*@(unittest|pytest\\.mark)\\.skip(\\(.*\\))?[ \\t]*\\R", "");
      case RUST -> without("#\\[ignore( *= *\"[^\"\\n]*\")?\\][ \\t]*", test);
    };
  }

  /** Removes a mark, and its line too if nothing else is on it. */
  private static String without(String mark, String test) {
    return test.replaceAll("(?m)^[ \\t]*" + mark + "\\R", "").replaceAll(mark, "");
  }

  /** The files of the workspace. */
  FileTree files(Exercise exercise) throws IOException {
    if (this == RUST) {
      // An agent cannot add crates, so it gets those that the example has.
      SourceFolder source = exercise.source();
      FileData manifest =
          source.read(source.has(EXAMPLE_CARGO_TOML) ? EXAMPLE_CARGO_TOML : CARGO_TOML);
      return exercise.studentFiles().with(FileTree.of(Map.of(CARGO_TOML, manifest)));
    }
    FileTree files = exercise.studentFiles();
    return this == JAVA ? files.without(path -> path.matches("(?s)gradle.*|.*\\.gradle")) : files;
  }

  /** Its solution files without build files, by which an agent could choose the tests. */
  List<String> stubs(Exercise exercise) {
    return exercise.stubs().stream().filter(path -> path.endsWith(extension)).toList();
  }

  /** The track's solution, by its paths in the workspace. */
  Map<String, FileData> reference(Exercise exercise) throws IOException {
    Map<String, FileData> files = new TreeMap<>();
    if (this == JAVA) {
      // The folder often has more classes than the exercise lists.
      FileTree examples = exercise.source().tree(JAVA_EXAMPLES, path -> path.endsWith(extension));
      examples.files().forEach((path, data) -> files.put("src/main/java/" + path, data));
      return files;
    }
    List<String> stubs = stubs(exercise);
    if (stubs.size() != exercise.examples().size()) {
      throw new InputException(
          "%s: lists %s for %s, so it is unclear which replaces which. List one for each."
              .formatted(
                  exercise.source().show(Exercise.CONFIG),
                  Wording.count(exercise.examples().size(), "example"),
                  Wording.count(stubs.size(), "solution file")));
    }

    for (int i = 0; i < stubs.size(); i++) {
      files.put(stubs.get(i), exercise.source().read(exercise.examples().get(i)));
    }
    return files;
  }

  /** Adds {@code [validation]}, and {@code [setup]} if the tests need one. */
  void addCommands(Exercise exercise, FileTree files, TomlWriter toml) {
    toml.table("validation");
    switch (this) {
      case GO -> toml.command(List.of("go", "test", "./..."));
      case JAVA -> addJunit(exercise.source().text("build.gradle"), toml);
      case JAVASCRIPT -> addNpm(Exercise.object(exercise.source(), "package.json"), toml);
      case PYTHON -> toml.command(List.of("pytest"));
      case RUST -> addCargo(files.files(), toml);
    }
  }

  private static void addJunit(String gradle, TomlWriter toml) {
    Stream<String> libraries = GRADLE_LIBRARY.matcher(gradle).results().map(m -> m.group(1));
    List<String> fetch = Stream.concat(Stream.of("junit-fetch"), libraries.sorted()).toList();
    toml.command(List.of("junit")).table("setup").command(fetch).put("inputs", List.of());
  }

  /** The packages are named in the command, so that exercises that agree share one download. */
  private static void addNpm(JsonNode manifest, TomlWriter toml) {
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
    toml.command(command);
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

  private static void addCargo(Map<String, FileData> files, TomlWriter toml) {
    // Only tests/ counts: a solution's own unit and doc tests would decide the exit code.
    List<String> command = new ArrayList<>(List.of("cargo", "test", "--test=*", "--all-features"));
    // A test that counts allocations would count those of the tests beside it.
    if (files.values().stream().anyMatch(file -> file.text().contains("global_allocator"))) {
      command.addAll(List.of("--", "--test-threads=1"));
    }
    toml.command(command);
    if (CRATES.matcher(requireNonNull(files.get(CARGO_TOML)).text()).find()) {
      toml.table("setup").command(List.of("cargo", "fetch")).put("outputs", List.of("Cargo.lock"));
    }
  }
}
