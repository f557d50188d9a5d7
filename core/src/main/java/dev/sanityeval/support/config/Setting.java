package dev.sanityeval.support.config;

/** An effective value, and where it came from: a file and line, a variable, or {@code default}. */
public record Setting(String key, Object value, String origin) {}
