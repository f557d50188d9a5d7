package dev.sanityeval.environment.sandbox;

import dev.sanityeval.environment.engine.ContainerImage;
import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that a sandbox holds at a path. A source is a real path, with no link in it. */
public sealed interface Mount {
  String target();

  /** The mounts of one kind. */
  static <T extends Mount> Stream<T> all(Class<T> kind, List<Mount> mounts) {
    return mounts.stream().filter(kind::isInstance).map(kind::cast);
  }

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

    /** Where a path below the source shows in the sandbox. */
    Path inside(Path path) {
      return Path.of(target).resolve(source.relativize(path));
    }

    /** Writes a file into a folder of ours, to be seen read-only in /etc. */
    public static Bind etcFile(Path folder, String name, String content) throws IOException {
      return new Bind(Files.writeString(folder.resolve(name), content), "/etc/" + name, false);
    }
  }

  /** A writable view of a folder. Changes go with the sandbox and never reach the source. */
  record Throwaway(Path source, String target) implements Mount {
    /** Stands in for an overlay. The caller deletes the copy. */
    public Bind copyTo(Path copy) throws IOException {
      FileOps.copy(source, copy);
      return new Bind(copy, target, true);
    }
  }

  /** A private, empty, writable folder. */
  record Empty(String target) implements Mount {}

  /** An empty, read-only stand-in for part of another mount. */
  record Mask(String target, boolean folder) implements Mount {}
}
