package dev.sanityeval.support.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The running program: its version, its own files, and the data that ships in it. */
public final class Installation implements AutoCloseable {
  private final Path location;
  private @Nullable FileSystem jar;

  public Installation() {
    try {
      location =
          Path.of(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A file or folder of shipped data, such as {@code tasks}. */
  public synchronized Path data(String name) {
    if (Files.isDirectory(location)) {
      return location.resolve("sanity").resolve(name);
    }
    try {
      if (jar == null) {
        jar = FileSystems.newFileSystem(location);
      }
      return jar.getPath("/sanity", name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One shipped file. Avoiding {@link #data} saves a short command a fifth of its time. */
  public static Optional<String> text(String name) {
    try (InputStream in = Installation.class.getResourceAsStream("/sanity/" + name)) {
      return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The jar, and the archive's folder or the checkout around it. They hold hidden tests and
   * references.
   */
  public List<Path> ownFiles() {
    if (Files.exists(location.resolveSibling("start.sh"))
        && Files.exists(location.resolveSibling("runtime/release"))) {
      return List.of(location, requireNonNull(location.getParent()));
    }
    for (Path folder = location; folder != null; folder = folder.getParent()) {
      if (Files.isDirectory(folder.resolve("core/src/main/java/dev/sanityeval"))) {
        Path tasks = folder.resolve("tasks");
        return List.of(location, folder, tasks, folder.resolve("target"), folder.resolve(".git"));
      }
    }
    return List.of(location);
  }

  public Build build() {
    Properties properties = new Properties();
    try (InputStream in = Installation.class.getResourceAsStream("/sanity/build.properties")) {
      properties.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Build(
        properties.getProperty("version", ""),
        properties.getProperty("commit", ""),
        properties.getProperty("date", ""));
  }

  @Override
  public synchronized void close() throws IOException {
    if (jar != null) {
      jar.close();
    }
  }

  /** Which release this is. */
  public record Build(String version, String commit, String buildDate) {
    /** The same for all builds of the same sources. */
    public String release() {
      return version + " (" + commit + ")";
    }
  }
}
