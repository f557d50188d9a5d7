package dev.sanityeval.support.config;

import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import java.util.List;
import java.util.function.Function;

/** Reads a data file that comes with the product. */
public final class ShippedToml {
  private ShippedToml() {}

  public static <T> T read(String file, Function<TomlSection, T> reader) {
    Problems problems = new Problems();
    TomlFile toml = TomlFile.parse(Installation.text(file).orElseThrow(), file);
    TomlSection root = TomlSection.root(List.of(toml), problems);
    T value = reader.apply(root);
    root.rejectUnknownKeys();
    problems.throwIfAny();
    return value;
  }
}
