package dev.sanityeval.domain.usage;

import tools.jackson.databind.JsonNode;

/**
 * What a call used, on one definition for every provider.
 *
 * @param input all of it, with what was read from a cache or written to one
 * @param cacheWrite with those in {@code cacheWriteHour}
 * @param output with reasoning
 */
public record Tokens(long input, long cached, long cacheWrite, long cacheWriteHour, long output) {
  public static final Tokens NONE = new Tokens(0, 0, 0, 0, 0);

  /** Far above any real count, and far enough below overflow. */
  private static final long MAX = 1L << 32;

  /** A count from outside, where anything may stand. */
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
