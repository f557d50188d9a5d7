/** Runs a plan, new or resumed: schedules its trials and writes each result to the journal. */
@NullMarked
package dev.sanityeval.eval;

import org.jspecify.annotations.NullMarked;
