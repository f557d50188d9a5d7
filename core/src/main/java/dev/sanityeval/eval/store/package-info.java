/** A run's folder: the journal, the trials' files, and reading them back. */
@NullMarked
package dev.sanityeval.eval.store;

import org.jspecify.annotations.NullMarked;
