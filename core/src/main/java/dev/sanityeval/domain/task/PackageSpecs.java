package dev.sanityeval.domain.task;

import dev.sanityeval.support.config.TomlSection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** conda-forge packages as files name them: {@code name=version[=build]}. */
public final class PackageSpecs {
  private PackageSpecs() {}

  public static boolean isValid(String spec) {
    return spec.replace("{platform}", "x").matches("\\w[\\w.+-]*(=[\\w.+!*-]+){0,2}");
  }

  public static String nameOf(String spec) {
    return spec.split("=", 2)[0];
  }

  public static List<String> read(TomlSection table, String key) {
    List<String> specs = table.texts(key);
    for (String spec : specs) {
      if (!isValid(spec)) {
        table.problem(key, "has \"" + spec + "\". Write a package as name=version=build.");
      }
    }
    return specs;
  }

  /** Reads a table with a version for each package. */
  static List<String> readTable(TomlSection table) {
    List<String> specs = new ArrayList<>();
    for (String name : table.keys()) {
      Optional<String> spec = table.text(name).map(version -> name + "=" + version.strip());
      if (spec.isPresent() && !isValid(spec.get())) {
        table.problem(name, "must be a package's version, such as \"3.11\" or \"3.11.9\".");
      }
      spec.map(text -> text.toLowerCase(Locale.ROOT)).ifPresent(specs::add);
    }
    return specs;
  }
}
