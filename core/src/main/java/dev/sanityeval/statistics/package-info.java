/** Intervals and tests. A task is the unit: its repeats are not independent trials. */
@NullMarked
package dev.sanityeval.statistics;

import org.jspecify.annotations.NullMarked;
