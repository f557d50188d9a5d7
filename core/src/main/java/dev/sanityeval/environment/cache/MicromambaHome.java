package dev.sanityeval.environment.cache;

import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A HOME for micromamba. It always adds a new prefix to ~/.conda/environments.txt, and fails if it
 * cannot. So that file is kept in the cache, and all else links to the user's own, with the
 * settings for mirrors, logins and certificates. scripts/jdk.sh does the same.
 */
final class MicromambaHome {
  private static final String CONDA = ".conda";

  private MicromambaHome() {}

  /** Makes it in place of whatever is at that path. */
  static TempFolders.Folder at(Path folder, Path usersHome) throws IOException {
    FileOps.delete(folder);
    link(usersHome, folder, CONDA);
    link(usersHome.resolve(CONDA), folder.resolve(CONDA), "environments.txt");
    return new TempFolders.Folder(folder);
  }

  private static void link(Path from, Path into, String except) throws IOException {
    Files.createDirectories(into);
    for (Path entry : Files.isReadable(from) ? FileOps.children(from) : List.<Path>of()) {
      if (!entry.endsWith(except)) {
        Files.createSymbolicLink(into.resolve(from.relativize(entry)), entry);
      }
    }
  }
}
