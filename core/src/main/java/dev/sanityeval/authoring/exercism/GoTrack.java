package dev.sanityeval.authoring.exercism;

import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.io.FileTree;
import java.util.List;
import java.util.regex.Pattern;

/** Exercism's Go exercises. */
final class GoTrack implements Track {
  private static final Pattern BONUS = Pattern.compile("(?m)^//go:build bonus$");

  @Override
  public String language() {
    return "go";
  }

  @Override
  public String extension() {
    return ".go";
  }

  @Override
  public boolean isTest(String path) {
    return path.endsWith("_test.go");
  }

  @Override
  public String switchOn(String test) {
    return BONUS.matcher(test).find()
        ? test.replaceAll("(?m)^//(go:build| \\+build) bonus\\R", "")
        : test;
  }

  @Override
  public void commands(Exercise exercise, FileTree files, TomlWriter toml) {
    toml.table("validation").command(List.of("go", "test", "./..."));
  }
}
