package dev.sanityeval.testing;

import java.nio.file.Path;

/** Files that commit 9716e8f wrote. The README beside them lists them. They are never edited. */
public final class StoredSamples {
  public static final Path FORMAT_1 =
      Path.of("core/src/test/resources/stored/format-1").toAbsolutePath();

  /** Three scored trials: add passes, cheat is an integrity violation, and wrong fails. */
  public static final Path UNSIGNED_RUN = FORMAT_1.resolve("project/runs/unsigned");

  private StoredSamples() {}
}
