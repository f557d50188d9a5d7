/** The attestation, its signature, and {@code verify} with its regrade. */
@NullMarked
package dev.sanityeval.results.attest;

import org.jspecify.annotations.NullMarked;
