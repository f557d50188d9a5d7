package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.cache.Conda;
import dev.sanityeval.environment.cache.CondaPlatform;
import dev.sanityeval.environment.cache.PackageSet;
import dev.sanityeval.environment.disk.DiskQuotas;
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
import java.util.ArrayList;
import java.util.List;

/** What a back end needs of the machine that it runs on. */
public record HostServices(
    ProcessEnvironment environment,
    Installation installation,
    Processes processes,
    TempFolders scratch,
    Conda conda,
    Notices notices,
    DiskQuotas disks) {

  public HostServices(
      ProcessEnvironment environment,
      Installation installation,
      Processes processes,
      TempFolders scratch,
      Conda conda,
      Notices notices) {
    this(
        environment,
        installation,
        processes,
        scratch,
        conda,
        notices,
        new DiskQuotas(scratch.root()));
  }

  /** One of the helper programs in helpers.toml, installed on first use. */
  public Path installHelper(String name) throws IOException {
    return conda.install(helper(name));
  }

  /** The bubblewrap programs that are there already: the system's, then ours. */
  public List<Path> bubblewraps() {
    List<Path> found = new ArrayList<>();
    if (CondaPlatform.name().startsWith("linux")) {
      environment.findProgram("bwrap").ifPresent(found::add);
      conda.installed(helper("bubblewrap")).ifPresent(ours -> found.add(ours.resolve("bin/bwrap")));
    }
    return found;
  }

  public PackageSet helper(String name) {
    return PackageSet.read(name, helpers().table(name));
  }

  public TomlSection helpers() {
    return TomlSection.root(
        List.of(TomlFile.read(installation.data("helpers.toml"), "helpers")), new Problems());
  }
}
