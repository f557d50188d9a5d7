package dev.sanityeval.support.config;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * An effective value, and where it came from.
 *
 * @param origin a file and line, a variable, or {@code default}
 * @param source the origin without its line
 */
public record Setting(String key, Object value, String origin, @JsonIgnore String source) {
  Setting withValue(Object other) {
    return new Setting(key, other, origin, source);
  }
}
