/** {@code triage}: reads agents' logs, and counts why their tool calls failed. */
@NullMarked
package dev.sanityeval.diagnostics.triage;

import org.jspecify.annotations.NullMarked;
