/** Totals and reports, each a pure function of a run's journal. */
@NullMarked
package dev.sanityeval.report;

import org.jspecify.annotations.NullMarked;
