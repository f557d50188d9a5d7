/** Runs jobs in parallel, within each provider's limit. */
@NullMarked
package dev.sanityeval.eval.schedule;

import org.jspecify.annotations.NullMarked;
