package dev.sanityeval.domain.usage;

import tools.jackson.databind.JsonNode;

/**
 * The tokens of a call, defined the same way for every provider.
 *
 * @param input including cache reads and cache writes
 * @param cacheWrite including {@code cacheWriteHour}
 * @param output including reasoning
 */
public record Tokens(long input, long cached, long cacheWrite, long cacheWriteHour, long output) {
  public static final Tokens NONE = new Tokens(0, 0, 0, 0, 0);

  /** Far above any real count, and far enough below overflow. */
  private static final long MAX = 1L << 32;

  /** Reads a count from untrusted JSON. Anything but a number counts as 0. */
  public static long count(JsonNode parent, String pointer) {
    JsonNode number = parent.at(pointer);
    return number.canConvertToLong() ? Math.clamp(number.longValue(), 0, MAX) : 0;
  }

  public Tokens plus(Tokens other) {
    return new Tokens(
        input + other.input,
        cached + other.cached,
        cacheWrite + other.cacheWrite,
        cacheWriteHour + other.cacheWriteHour,
        output + other.output);
  }

  public long total() {
    return input + output;
  }
}
