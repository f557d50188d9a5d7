package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.config.TomlFile;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Problems;
import dev.sanityeval.support.io.Installation;
import dev.sanityeval.support.io.TempFolders;
import dev.sanityeval.support.process.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a back end needs of the machine that it runs on. */
public record HostServices(
    ProcessEnvironment environment,
    Installation installation,
    Processes processes,
    TempFolders scratch,
    Conda conda,
    Notices notices) {

  /** One of the helper programs in helpers.toml, installed on first use. */
  public Path installHelper(String name) throws IOException {
    return conda.install(helper(name));
  }

  /** The bubblewrap programs that are there already: the system's, then ours. */
  public List<Path> bubblewraps() {
    return CondaPlatform.name().startsWith("linux")
        ? Stream.concat(
                environment.findProgram("bwrap").stream(),
                conda
                    .installed(helper("bubblewrap"))
                    .map(prefix -> prefix.resolve("bin/bwrap"))
                    .stream())
            .toList()
        : List.of();
  }

  public PackageSet helper(String name) {
    return PackageSet.read(name, helpers().table(name));
  }

  public TomlSection helpers() {
    return TomlSection.root(
        List.of(TomlFile.read(installation.data("helpers.toml"), "helpers")), new Problems());
  }
}
