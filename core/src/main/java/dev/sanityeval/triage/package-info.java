/** Why an agent's tool calls failed: reading its logs, and rules that give each failure a layer. */
@NullMarked
package dev.sanityeval.triage;

import org.jspecify.annotations.NullMarked;
