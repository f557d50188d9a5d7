package dev.sanityeval.support.errors;

/**
 * One validation error.
 *
 * @param where a location such as {@code sanity.toml:12} or {@code --tier}; empty if the message
 *     has it
 */
record Problem(String where, String message) {
  String text() {
    return where.isEmpty() ? message : where + ": " + message;
  }
}
