/** Finds the grader of a task. */
@NullMarked
package dev.sanityeval.grading.catalog;

import org.jspecify.annotations.NullMarked;
