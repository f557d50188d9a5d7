package dev.sanityeval.sandbox;

import dev.sanityeval.cache.Conda;
import dev.sanityeval.cache.PackageSet;
import dev.sanityeval.cache.Platform;
import dev.sanityeval.config.Environment;
import dev.sanityeval.config.Section;
import dev.sanityeval.config.TomlFile;
import dev.sanityeval.problem.Notices;
import dev.sanityeval.problem.Problems;
import dev.sanityeval.process.Processes;
import dev.sanityeval.storage.Product;
import dev.sanityeval.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a back end needs of the machine that it runs on. */
public record Host(
    Environment environment,
    Product product,
    Processes processes,
    Scratch scratch,
    Conda conda,
    Notices notices) {

  /** One of the helper programs in helpers.toml, installed on first use. */
  Path installHelper(String name) throws IOException {
    return conda.install(helper(name));
  }

  /** The bubblewrap programs that are there already: the system's, then ours. */
  public List<Path> bubblewraps() {
    return Platform.name().startsWith("linux")
        ? Stream.concat(
                environment.findProgram("bwrap").stream(),
                conda
                    .installed(helper("bubblewrap"))
                    .map(prefix -> prefix.resolve("bin/bwrap"))
                    .stream())
            .toList()
        : List.of();
  }

  PackageSet helper(String name) {
    return PackageSet.read(name, helpers().table(name));
  }

  Section helpers() {
    return Section.root(
        List.of(TomlFile.read(product.data("helpers.toml"), "helpers")), new Problems());
  }
}
