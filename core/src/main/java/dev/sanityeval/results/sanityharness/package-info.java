/** Reads, verifies and writes SanityHarness's result files. */
@NullMarked
package dev.sanityeval.results.sanityharness;

import org.jspecify.annotations.NullMarked;
