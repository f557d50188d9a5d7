package dev.sanityeval.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.storage.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads the records of a folder that anyone may have made. */
final class Untrusted {
  private static final int MOST_BYTES = 256 << 20;

  private Untrusted() {}

  /** Why a record must not be opened, if it must not. */
  static Optional<String> objection(Path file) {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return Optional.of("it is not a regular file");
    }
    return Optional.of("it is over the limit of 256 MiB")
        .filter(_ -> file.toFile().length() > MOST_BYTES);
  }

  /** Empty for a file that is missing, or to which there is an objection. */
  static Optional<byte[]> bytes(Path file) throws IOException {
    return bytes(file, MOST_BYTES);
  }

  static Optional<byte[]> bytes(Path file, int most) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS) || Files.size(file) > most) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      return Optional.of(in.readNBytes(most));
    }
  }

  static Optional<JsonNode> object(Path file) throws IOException {
    return bytes(file).flatMap(bytes -> Json.parseObject(new String(bytes, UTF_8)));
  }

  static boolean isOfLaterFormat(JsonNode record) {
    return record.path("format_version").asInt(0) > Json.FORMAT_VERSION;
  }
}
