/** SanityHarness's result files: their layout, hashes and totals. */
@NullMarked
package dev.sanityeval.results.sanityharness;

import org.jspecify.annotations.NullMarked;
