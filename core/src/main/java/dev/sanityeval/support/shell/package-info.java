/** Reads a shell line without running it, and says what it would run and open. */
@NullMarked
package dev.sanityeval.support.shell;

import org.jspecify.annotations.NullMarked;
