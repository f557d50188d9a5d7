package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.io.FileTree;
import java.util.List;

/** Exercism's Python exercises. */
final class PythonTrack implements Track {
  @Override
  public String language() {
    return "python";
  }

  @Override
  public String extension() {
    return ".py";
  }

  @Override
  public boolean isTest(String path) {
    return path.endsWith("_test.py");
  }

  @Override
  public String switchOn(String test) {
    return test.replaceAll("(?m)^[ \\t]*@(unittest|pytest\\.mark)\\.skip(\\(.*\\))?[ \\t]*\\R", "");
  }

  @Override
  public void commands(Exercise exercise, FileTree files, TomlWriter toml) {
    toml.table("validation").command(List.of("pytest"));
  }
}
