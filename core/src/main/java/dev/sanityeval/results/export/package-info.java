/** Export formats: a run's results as JUnit XML, CSV, ATIF or SanityHarness's files. */
@NullMarked
package dev.sanityeval.results.export;

import org.jspecify.annotations.NullMarked;
