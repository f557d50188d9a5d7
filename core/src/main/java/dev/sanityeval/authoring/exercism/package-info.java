/** {@code task import exercism}. */
@NullMarked
package dev.sanityeval.authoring.exercism;

import org.jspecify.annotations.NullMarked;
