package dev.sanityeval.authoring.git;

import dev.sanityeval.domain.task.PathPatterns;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells a repository's tests, settings and prose from its source, by their paths. */
final class FileRoles {
  private static final List<String> USUAL_TESTS =
      List.of(
          "test/",
          "tests/",
          "/spec/",
          "testdata/",
          "__tests__/",
          "__mocks__/",
          "__snapshots__/",
          "*_test.*",
          "*-test.*",
          "test_*.*",
          "test-*.{js,mjs,cjs,ts,mts,cts}",
          "*.test.*",
          "*.spec.*",
          "*.test-d.ts",
          "test.{js,mjs,cjs,ts,py,sh}",
          "tests.{js,py,rs,sh}",
          "conftest.py",
          "testFixtures/",
          "__fixtures__/",
          "test{-,_}data/",
          "*.snap",
          "**/src/*Test/",
          "/packages/*/spec/");

  /** What a Maven or Gradle project ships is no test, whatever its package is called. */
  private static final String NOT_TESTS = "!**/src/main/";

  /** Files that say what is fetched and run. A solution that changed them could fake a pass. */
  private static final List<String> SETTINGS =
      List.of(
          ".*",
          "{Makefile,makefile,GNUmakefile,*.mk,justfile}",
          "package.json",
          "*{.lock,-lock.json,-lock.yaml}",
          "{jest,vitest,vite,babel,ava}.{config,setup,workspace}.*",
          "tsconfig*.json",
          "{pyproject,pytest,Cargo}.toml",
          "{pytest,tox}.ini",
          "setup.cfg",
          "/setup.py",
          "{conftest,sitecustomize,usercustomize,noxfile}.py",
          "build.rs",
          "go.{mod,sum,work}",
          "pom.xml",
          "junit-platform.properties",
          "**/META-INF/services/org.junit.*",
          "*.gradle{,.kts}",
          "pubspec.yaml",
          "build.zig",
          "/{mvnw,gradlew}");

  private static final PathPatterns PROSE =
      new PathPatterns(
          List.of("*.{md,rst,adoc}", "/doc/", "/docs/", "{CHANGELOG,CHANGES,LICENSE,README}*"));

  private final List<String> ownTests;
  private final Predicate<String> isManifest;
  private final PathPatterns tests;
  private final PathPatterns editable;

  /**
   * @param paths those of a commit. A script among them that the command names is a setting
   */
  FileRoles(
      List<String> ownTests, String testCommand, Predicate<String> isManifest, Set<String> paths) {
    this.ownTests = ownTests;
    this.isManifest = isManifest;
    tests =
        new PathPatterns(
            ownTests.isEmpty()
                ? Stream.concat(USUAL_TESTS.stream(), Stream.of(NOT_TESTS)).toList()
                : ownTests);
    Stream<String> scripts =
        Stream.of(testCommand.split("[\\s;&|()'\"=]+"))
            .map(word -> word.replaceFirst("^\\./", ""))
            .filter(word -> paths.contains(word) && !tests.matches(word))
            .map(FileRoles::patternOf);
    Stream<String> excluded = Stream.concat(SETTINGS.stream(), scripts).map("!"::concat);
    editable = new PathPatterns(Stream.concat(Stream.of("**"), excluded).toList());
  }

  /** A pattern for this path. Patterns have no escapes, so a special character becomes a ?. */
  static String patternOf(String path) {
    return "/" + path.replaceAll("[{}*\\\\]|\\s$", "?");
  }

  boolean isTest(String path) {
    return tests.matches(path);
  }

  boolean isSource(String path) {
    return !isTest(path)
        && editable.matches(path)
        && !PROSE.matches(path)
        && !isManifest.test(path);
  }

  /** Whether it is text for people, and not code in a folder of documentation. */
  boolean isProse(String path) {
    return !isTest(path) && PROSE.matches(path) && path.matches(".*(\\.(md|rst|adoc|txt)|[A-Z])");
  }

  boolean isSetting(String path) {
    return !isTest(path) && !editable.matches(path);
  }

  List<String> editable() {
    return editable.texts();
  }

  /** The patterns for tests. An agent is shown them, so of the usual ones only those in use. */
  List<String> tests(Collection<String> paths) {
    if (!ownTests.isEmpty()) {
      return ownTests;
    }
    return Stream.concat(USUAL_TESTS.stream(), Stream.of(NOT_TESTS))
        .filter(pattern ->
            paths.stream().anyMatch(new PathPatterns(List.of(pattern.replace("!", "")))::matches))
        .toList();
  }
}
