package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.engine.ContainerImage;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Something that a sandbox holds at a path. A source is a real path, with no link in it. */
public sealed interface Mount {
  String target();

  /**
   * The image that a container starts from. No other back end is given one.
   *
   * @param mutableContainer null for the usual container, whose root is read-only
   */
  record Root(ContainerImage image, @Nullable MutableContainer mutableContainer) implements Mount {
    public Root(ContainerImage image) {
      this(image, null);
    }

    @Override
    public String target() {
      return "/";
    }
  }

  /** A file or folder of the host. */
  record Bind(Path source, String target, boolean writable) implements Mount {
    /** Read-only, at the path that it has on the host. */
    public static Bind inPlace(Path source) {
      return new Bind(source, source.toString(), false);
    }
  }

  /** A writable view of a folder. Changes go with the sandbox and never reach the source. */
  record Throwaway(Path source, String target) implements Mount {}

  /** A private, empty, writable folder. */
  record Empty(String target) implements Mount {}

  /** An empty, read-only stand-in for part of another mount. */
  record Mask(String target, boolean folder) implements Mount {}
}
