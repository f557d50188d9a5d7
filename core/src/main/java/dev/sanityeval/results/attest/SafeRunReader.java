package dev.sanityeval.results.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sanityeval.support.io.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads the records of a folder that anyone may have made. */
final class SafeRunReader {
  private static final int MAX_BYTES = 256 << 20;

  private SafeRunReader() {}

  /** Why a record must not be opened, if it must not. */
  static Optional<String> objection(Path file) {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return Optional.of("it is not a regular file");
    }
    return Optional.of("it is over the limit of 256 MiB")
        .filter(_ -> file.toFile().length() > MAX_BYTES);
  }

  /** Empty for a file that is missing, or to which there is an objection. */
  static Optional<byte[]> bytes(Path file) throws IOException {
    return bytes(file, MAX_BYTES);
  }

  static Optional<byte[]> bytes(Path file, int max) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS) || Files.size(file) > max) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      return Optional.of(in.readNBytes(max));
    }
  }

  static Optional<JsonNode> object(Path file) throws IOException {
    return bytes(file).flatMap(bytes -> Json.parseObject(new String(bytes, UTF_8)));
  }

  static boolean isOfLaterFormat(JsonNode record) {
    return record.path("format_version").asInt(0) > Json.FORMAT_VERSION;
  }
}
