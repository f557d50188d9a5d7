package dev.sanityeval.authoring.exercism;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.authoring.draft.SourceFolder;
import dev.sanityeval.authoring.draft.TomlWriter;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Exercism's Rust exercises. */
final class RustTrack implements Track {
  private static final String MANIFEST = "Cargo.toml";
  private static final String EXAMPLE_MANIFEST = ".meta/Cargo-example.toml";

  /** A table of dependencies with a key in it, or a table for one dependency. */
  private static final Pattern CRATES =
      Pattern.compile("(?m)^\\[[\\w-]*dependencies(\\.|\\](?:\\s|#.*+)*+\\w)");

  @Override
  public String language() {
    return "rust";
  }

  @Override
  public String extension() {
    return ".rs";
  }

  @Override
  public boolean isTest(String path) {
    return path.matches("tests/[^/]+\\.rs");
  }

  @Override
  public String switchOn(String test) {
    String mark = "#\\[ignore( *= *\"[^\"\\n]*\")?\\][ \\t]*";
    return test.replaceAll("(?m)^[ \\t]*" + mark + "\\R", "").replaceAll(mark, "");
  }

  /** An agent cannot add crates, so it gets those that the example has. */
  @Override
  public FileTree files(Exercise exercise) throws IOException {
    SourceFolder source = exercise.source();
    FileData manifest = source.read(source.has(EXAMPLE_MANIFEST) ? EXAMPLE_MANIFEST : MANIFEST);
    return exercise.handout().with(FileTree.of(Map.of(MANIFEST, manifest)));
  }

  @Override
  public void commands(Exercise exercise, FileTree files, TomlWriter toml) {
    // Only tests/ counts: a solution's own unit and doc tests would decide the exit code.
    List<String> command = new ArrayList<>(List.of("cargo", "test", "--test=*", "--all-features"));
    // A test that counts allocations would count those of the tests beside it.
    if (files.files().values().stream()
        .anyMatch(file -> file.text().contains("global_allocator"))) {
      command.addAll(List.of("--", "--test-threads=1"));
    }
    toml.table("validation").command(command);
    if (CRATES.matcher(requireNonNull(files.files().get(MANIFEST)).text()).find()) {
      toml.table("setup").command(List.of("cargo", "fetch")).put("outputs", List.of("Cargo.lock"));
    }
  }
}
