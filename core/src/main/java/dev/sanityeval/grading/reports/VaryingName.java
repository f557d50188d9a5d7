package dev.sanityeval.grading.reports;

import java.util.List;

/**
 * A test of the reference whose name is not the same in every run.
 *
 * @param occurrence which of the tests of this name it is, from 0
 * @param skipped whether the reference skips it
 * @param parts the positions, among the values of its {@code NameShape}, of those that change
 */
public record VaryingName(TestId id, int occurrence, boolean skipped, List<Integer> parts) {}
