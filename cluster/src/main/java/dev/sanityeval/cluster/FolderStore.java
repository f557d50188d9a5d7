package dev.sanityeval.cluster;

import static java.util.Objects.requireNonNull;

import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.DurableFiles;
import dev.sanityeval.support.io.TempFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;

/** A store in a folder that every machine has mounted, perhaps at a path of its own. */
record FolderStore(Path root) implements ClusterStore {
  @Override
  public String location() {
    return root.toString();
  }

  @Override
  public Optional<byte[]> get(String name) {
    try {
      return Optional.of(Files.readAllBytes(root.resolve(name)));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure(
          "cannot be read: " + Wording.describe(e) + ". Check its mount and its permissions.");
    }
  }

  @Override
  public void put(String name, byte[] content) {
    Path file = root.resolve(name);
    // Several machines may write the same name at once.
    try (TempFolders.Folder partial =
        new TempFolders.Folder(file.resolveSibling("." + UUID.randomUUID()))) {
      Files.createDirectories(requireNonNull(file.getParent()));
      DurableFiles.sync(Files.write(partial.path(), content));
      Files.move(partial.path(), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure(
          "cannot be written: %s. Check its mount, its permissions and its free space."
              .formatted(Wording.describe(e)));
    }
  }
}
