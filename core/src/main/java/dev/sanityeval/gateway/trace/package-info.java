/** Writes a trial's tool calls to trace.jsonl. */
@NullMarked
package dev.sanityeval.gateway.trace;

import org.jspecify.annotations.NullMarked;
