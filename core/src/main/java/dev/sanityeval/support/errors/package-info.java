/** What stops a command, and what a command says along the way. */
@NullMarked
package dev.sanityeval.support.errors;

import org.jspecify.annotations.NullMarked;
