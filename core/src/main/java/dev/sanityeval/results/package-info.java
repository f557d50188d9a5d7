/**
 * Everything that is made from stored runs, which {@code eval.store.RunStore} reads.
 *
 * <p>A new report format goes into {@code export}: see {@code ExportFormat}. A file that every run
 * should leave in its own folder is listed in {@code attest.ResultFiles}.
 */
@NullMarked
package dev.sanityeval.results;

import org.jspecify.annotations.NullMarked;
