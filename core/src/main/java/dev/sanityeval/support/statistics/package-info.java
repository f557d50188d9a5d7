/** Intervals and paired tests. A task is the unit: its repeats are not independent trials. */
@NullMarked
package dev.sanityeval.support.statistics;

import org.jspecify.annotations.NullMarked;
