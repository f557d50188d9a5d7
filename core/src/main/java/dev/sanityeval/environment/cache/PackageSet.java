package dev.sanityeval.environment.cache;

import dev.sanityeval.support.config.TomlSection;
import dev.sanityeval.support.io.Blake3;
import java.util.List;
import java.util.Map;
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
    List<String> wanted = specs(table, "packages");
    TomlSection lock = table.table("lock");
    Map<String, List<String>> locks = new TreeMap<>();
    lock.keys().forEach(platform -> locks.put(platform, specs(lock, platform)));
    return new PackageSet(name, wanted, locks, CondaPlatform.name());
  }

  private static List<String> specs(TomlSection table, String key) {
    List<String> specs = table.texts(key);
    for (String spec : specs) {
      if (!spec.replace("{platform}", "x").matches("\\w[\\w.+-]*(=[\\w.+!*-]+){0,2}")) {
        table.problem(key, "has \"" + spec + "\". Write a package as name=version=build.");
      }
    }
    return specs;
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
