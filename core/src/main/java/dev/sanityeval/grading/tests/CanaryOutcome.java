package dev.sanityeval.grading.tests;

/**
 * The outcome of one canary test.
 *
 * @param rule which of the toolchain's canaries it is, from 0
 * @param suite the one that reported it, if any did
 */
public record CanaryOutcome(String file, int rule, boolean passed, String suite) {}
