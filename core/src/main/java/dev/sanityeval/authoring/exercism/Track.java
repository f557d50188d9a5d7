package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What differs between Exercism's languages. */
interface Track {
  static List<Track> all() {
    return List.of(
        new GoTrack(), new JavaTrack(), new JavaScriptTrack(), new PythonTrack(), new RustTrack());
  }

  /** The name of its toolchain. */
  String language();

  /** Of its source files, with the dot. */
  String extension();

  /** Whether a file holds tests, as some do that the exercise does not list. */
  boolean isTest(String path);

  /** A test file with no test skipped. */
  String switchOn(String test);

  /** Adds {@code [validation]}, and {@code [setup]} if the tests need one. */
  void commands(Exercise exercise, FileTree files, TomlWriter toml);

  /** The files of the workspace, where the track's own would not do. */
  default FileTree files(Exercise exercise) throws IOException {
    return exercise.handout();
  }

  /** The track's solution, by its paths in the workspace. */
  default FileTree reference(Exercise exercise) throws IOException {
    List<String> stubs = stubs(exercise);
    if (stubs.size() != exercise.examples().size()) {
      throw new InputException(
          "%s: lists %s for %s, so it is unclear which replaces which. List one for each."
              .formatted(
                  exercise.source().show(Exercise.CONFIG),
                  Wording.count(exercise.examples().size(), "example"),
                  Wording.count(stubs.size(), "solution file")));
    }
    Map<String, FileData> files = new HashMap<>();
    for (int i = 0; i < stubs.size(); i++) {
      files.put(stubs.get(i), exercise.source().read(exercise.examples().get(i)));
    }
    return FileTree.of(files);
  }

  /** Its solution files without build files, by which an agent could choose the tests. */
  default List<String> stubs(Exercise exercise) {
    return exercise.stubs().stream().filter(path -> path.endsWith(extension())).toList();
  }
}
