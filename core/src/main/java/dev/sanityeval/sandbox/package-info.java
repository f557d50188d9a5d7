/** Isolation back ends, all held to the contract of {@link dev.sanityeval.sandbox.Sandbox}. */
@NullMarked
package dev.sanityeval.sandbox;

import org.jspecify.annotations.NullMarked;
