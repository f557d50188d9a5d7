/** Classifies one failed tool call by rules: a fault of the environment, or of the code. */
@NullMarked
package dev.sanityeval.results.toolerrors;

import org.jspecify.annotations.NullMarked;
