/** {@code task audit}: what finished runs say about their tasks. */
@NullMarked
package dev.sanityeval.authoring.audit;

import org.jspecify.annotations.NullMarked;
