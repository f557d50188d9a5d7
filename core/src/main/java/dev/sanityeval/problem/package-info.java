/** What stops a command, and what a command says along the way. */
@NullMarked
package dev.sanityeval.problem;

import org.jspecify.annotations.NullMarked;
