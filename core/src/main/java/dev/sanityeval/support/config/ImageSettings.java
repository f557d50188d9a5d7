package dev.sanityeval.support.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The {@code [docker]} table, which also applies to Podman.
 *
 * @param byToolchain the images that the user names
 */
public record ImageSettings(Map<String, String> byToolchain, boolean autoPull) {
  private static final Pattern REFERENCE = Pattern.compile("[A-Za-z0-9][\\w.:/@+-]{0,399}");

  static ImageSettings read(TomlSection table) {
    Set<String> keys = new TreeSet<>(table.keys());
    // Read even when absent, so that a mistyped key gets a "Did you mean" suggestion.
    keys.addAll(List.of("go_image", "rust_image", "typescript_image"));
    Map<String, String> images = new TreeMap<>();
    for (String key : keys) {
      if (key.endsWith("_image")) {
        reference(table, key)
            .ifPresent(image -> images.put(key.replaceFirst("_image$", ""), image));
      }
    }
    return new ImageSettings(images, table.flag("auto_pull").orElse(false));
  }

  /** Reads an image name that no engine can mistake for a flag. Empty text means none. */
  public static Optional<String> reference(TomlSection table, String key) {
    Optional<String> typed = table.text(key).map(String::strip).filter(text -> !text.isEmpty());
    if (typed.isPresent() && !isReference(typed.get())) {
      table.problem(key, "is not an image name. Write one like \"golang:1.26\".");
      return Optional.empty();
    }
    return typed;
  }

  public static boolean isReference(String text) {
    return REFERENCE.matcher(text).matches();
  }
}
