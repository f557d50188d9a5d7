package dev.sanityeval.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.environment.sandbox.SharedPaths;
import dev.sanityeval.support.config.ProcessEnvironment;
import dev.sanityeval.support.errors.InputException;
import dev.sanityeval.support.errors.Notices;
import dev.sanityeval.support.errors.Wording;
import dev.sanityeval.support.io.FileData;
import dev.sanityeval.support.io.FileOps;
import dev.sanityeval.support.io.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The user's skills, which {@code --use-skills} puts into each workspace. */
public final class Skills {
  /** Relative to the user's HOME, and to a workspace. */
  public static final String FOLDER = ".agents/skills";

  private static final long MAX_BYTES = 64L << 20;

  private Skills() {}

  /**
   * @return the files by their path in a workspace
   * @throws InputException if there are none, or too many
   */
  public static FileTree read(ProcessEnvironment environment, Notices notices) {
    Path root = FileOps.real(environment.home().resolve(FOLDER));
    Map<String, FileData> files = new HashMap<>();
    long bytes = 0;
    try {
      // Installers often link a skill's folder into place. No other link is followed.
      Map<String, Path> leaves = new TreeMap<>();
      Set<Path> secrets = new HashSet<>(SharedPaths.secretsIn(root));
      for (Path skill : FileOps.children(root)) {
        Path real = Files.isRegularFile(skill.resolve("SKILL.md")) ? skill.toRealPath() : skill;
        secrets.addAll(SharedPaths.secretsIn(real));
        String name = FileOps.name(skill);
        FileOps.filesBelow(real)
            .forEach((path, file) -> leaves.put(Path.of(name, path).toString(), file));
      }
      for (Map.Entry<String, Path> leaf : leaves.entrySet()) {
        Path file = leaf.getValue();
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
          notices.warn("--use-skills: " + file + " is a link or a special file, so it is left out");
        } else if (secrets.stream().noneMatch(file::startsWith)) {
          bytes += Files.size(file);
          if (bytes > MAX_BYTES) {
            throw new InputException(
                "--use-skills: " + root + " is larger than the limit of 64 MiB.");
          }
          files.put(FOLDER + "/" + leaf.getKey(), FileData.read(file));
        }
      }
    } catch (IOException e) {
      throw new InputException("--use-skills: " + Wording.describe(e));
    }
    if (files.isEmpty()) {
      throw new InputException(
          "--use-skills: there is no skill in %s. Add one as NAME/SKILL.md, or leave the flag out."
              .formatted(root));
    }
    return FileTree.of(files);
  }
}
