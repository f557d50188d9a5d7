package dev.sanityeval.domain.trial;

/** One test, under the shortest name that tells it from the others. */
public record TestResult(String name, boolean hidden, TestStatus status) {}
