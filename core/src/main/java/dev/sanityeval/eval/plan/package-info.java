/** Turns options, configuration and tasks into a checked list of trials. It starts nothing. */
@NullMarked
package dev.sanityeval.eval.plan;

import org.jspecify.annotations.NullMarked;
