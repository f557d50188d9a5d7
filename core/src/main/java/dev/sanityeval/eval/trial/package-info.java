/** One trial: stage, agent, collect, grade, and whose failure it was. */
@NullMarked
package dev.sanityeval.eval.trial;

import org.jspecify.annotations.NullMarked;
