package dev.sanityeval.grading;

import java.util.List;

/**
 * What checking one task found.
 *
 * @param faults why it is not sound; each names a test or a file
 * @param notes what could be better
 */
public record TaskCheckResult(
    String id,
    boolean ok,
    long publicTests,
    long hiddenTests,
    int wrongSolutions,
    List<String> faults,
    List<String> notes) {}
