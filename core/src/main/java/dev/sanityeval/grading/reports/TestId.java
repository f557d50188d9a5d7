package dev.sanityeval.grading.reports;

/**
 * A test's name in a report.
 *
 * @param suite the package, binary or file, which runs as one process
 * @param group the classes or blocks around it
 */
public record TestId(String suite, String group, String name) {}
