/** Tokens and cost. */
@NullMarked
package dev.sanityeval.domain.usage;

import org.jspecify.annotations.NullMarked;
