package dev.sanityeval.environment.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.FileOps;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks a cache entry that has no {@link EntryListing}, because an earlier release made it. Making
 * all of them again would download gigabytes.
 */
final class UnlistedEntries {
  /** A program in one of conda's records of an installed package. */
  private static final Pattern PROGRAM =
      Pattern.compile("\"_path\":\\s*\"((?:[^\"\\\\]*/)?bin/[^\"\\\\/]+)\"");

  private UnlistedEntries() {}

  static Optional<String> damage(CacheFolder.Category category, Path entry, Path mark) {
    try {
      return category == CacheFolder.Category.PACKAGES
          ? missingProgram(entry)
          : changedAfter(Files.getLastModifiedTime(mark), entry);
    } catch (IOException _) {
      return Optional.of("it cannot be read");
    }
  }

  private static Optional<String> missingProgram(Path prefix) throws IOException {
    Optional<String> damage = Optional.of("conda-meta is missing");
    for (Path record : FileOps.children(prefix.resolve("conda-meta"))) {
      if (FileOps.name(record).endsWith(".json")) {
        damage = Optional.empty();
        Matcher programs = PROGRAM.matcher(Files.readString(record, StandardCharsets.UTF_8));
        while (programs.find()) {
          Path program = prefix.resolve(programs.group(1));
          if (!Files.exists(program, NOFOLLOW_LINKS)
              || (Files.isExecutable(program) && Files.size(program) == 0)) {
            return Optional.of(programs.group(1) + " is missing or empty");
          }
        }
      }
    }
    return damage;
  }

  /** Cutting a file off changes its time, and deleting one changes its folder's. */
  private static Optional<String> changedAfter(FileTime marked, Path entry) throws IOException {
    return new EntryListing(entry)
        .scan().entrySet().stream()
            .filter(found -> found.getValue().lastModifiedTime().compareTo(marked) > 0)
            .map(found -> found.getKey().getFileName() + " has changed")
            .findFirst();
  }
}
