/** Grading by the reward file that a task's tests leave in its container. */
@NullMarked
package dev.sanityeval.grading.reward;

import org.jspecify.annotations.NullMarked;
