/** The bubblewrap back end, which needs no daemon and no image. */
@NullMarked
package dev.sanityeval.environment.sandbox.bubblewrap;

import org.jspecify.annotations.NullMarked;
