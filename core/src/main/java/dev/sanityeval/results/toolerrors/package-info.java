/** Finds the failed tool calls in agents' logs, and classifies each by the triage rules. */
@NullMarked
package dev.sanityeval.results.toolerrors;

import org.jspecify.annotations.NullMarked;
