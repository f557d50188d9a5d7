/** Sandboxes, and the back ends that open them. */
@NullMarked
package dev.sanityeval.environment.sandbox;

import org.jspecify.annotations.NullMarked;
