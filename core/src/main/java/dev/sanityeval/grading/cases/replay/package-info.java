/** Stands in for the model in a case: its script, or a recording of a live run. */
@NullMarked
package dev.sanityeval.grading.cases.replay;

import org.jspecify.annotations.NullMarked;
