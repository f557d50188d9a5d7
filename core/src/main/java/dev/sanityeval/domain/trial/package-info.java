/** A trial's result, as the journal stores it. */
@NullMarked
package dev.sanityeval.domain.trial;

import org.jspecify.annotations.NullMarked;
