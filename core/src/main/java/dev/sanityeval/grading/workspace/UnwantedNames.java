package dev.sanityeval.grading.workspace;

import dev.sanityeval.support.config.ShippedToml;
import dev.sanityeval.support.config.TomlSection;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;

/** The names in unwanted-files.toml, which no toolchain takes into a solution. */
record UnwantedNames(List<PathMatcher> hooks, List<PathMatcher> products, List<String> markers) {
  static final UnwantedNames SHIPPED = ShippedToml.read("unwanted-files.toml", UnwantedNames::read);

  private static UnwantedNames read(TomlSection root) {
    return new UnwantedNames(globs(root, "hooks"), globs(root, "products"), root.texts("markers"));
  }

  private static List<PathMatcher> globs(TomlSection table, String key) {
    return table.texts(key).stream()
        .map(glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob))
        .toList();
  }

  Optional<Omission> omissionOf(String name) {
    Path path = Path.of(name);
    if (products.stream().anyMatch(glob -> glob.matches(path))) {
      return Optional.of(Omission.BUILD_PRODUCT);
    }
    return hooks.stream().anyMatch(glob -> glob.matches(path))
        ? Optional.of(Omission.HOOK)
        : Optional.empty();
  }
}
