/**
 * Hashes and a signature over a run's folder, and the checks of a folder: against them, and by
 * grading it again.
 */
@NullMarked
package dev.sanityeval.attest;

import org.jspecify.annotations.NullMarked;
