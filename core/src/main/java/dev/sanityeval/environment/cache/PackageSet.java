package dev.sanityeval.environment.cache;

import static java.util.stream.Collectors.toSet;

import dev.sanityeval.domain.task.PackageSpecs;
import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.io.Blake3;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * conda-forge packages that are installed together, as {@code name=version[=build]}.
 *
 * @param locks by platform, each in place of {@code wanted}
 * @param platform where they are to run
 */
public record PackageSet(
    String name, List<String> wanted, Map<String, List<String>> locks, String platform) {
  /** Reads {@code packages} and {@code [lock]}, for this machine. */
  public static PackageSet read(String name, TomlSection table) {
    List<String> wanted = PackageSpecs.read(table, "packages");
    TomlSection lock = table.table("lock");
    Map<String, List<String>> locks = new TreeMap<>();
    lock.keys().forEach(platform -> locks.put(platform, PackageSpecs.read(lock, platform)));
    return new PackageSet(name, wanted, locks, CondaPlatform.name());
  }

  /**
   * With other packages, which replace those of the same name. If that changes anything, no lock
   * holds any more, and the rest are installed in whichever version fits.
   */
  public PackageSet with(List<String> others) {
    if (wanted.containsAll(others)) {
      return this;
    }
    Map<String, String> byName = new TreeMap<>();
    wanted.forEach(spec -> byName.put(PackageSpecs.nameOf(spec), PackageSpecs.nameOf(spec)));
    Set<String> replaced = others.stream().map(PackageSpecs::nameOf).collect(toSet());
    if (Collections.disjoint(replaced, byName.keySet())) {
      wanted.forEach(spec -> byName.put(PackageSpecs.nameOf(spec), spec));
    }
    others.forEach(spec -> byName.put(PackageSpecs.nameOf(spec), spec));
    return new PackageSet(name, List.copyOf(byName.values()), Map.of(), platform);
  }

  public PackageSet on(String otherPlatform) {
    return new PackageSet(name, wanted, locks, otherPlatform);
  }

  public List<String> specs() {
    return locks.getOrDefault(platform, wanted).stream()
        .map(spec -> spec.replace("{platform}", platform))
        .toList();
  }

  String folderName() {
    String foreign = platform.equals(CondaPlatform.name()) ? "" : "-" + platform;
    return name + foreign + "-" + Blake3.key(String.join(" ", specs()));
  }
}
