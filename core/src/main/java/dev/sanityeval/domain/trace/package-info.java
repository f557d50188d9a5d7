/** Tool calls, as trace.jsonl stores them. */
@NullMarked
package dev.sanityeval.domain.trace;

import org.jspecify.annotations.NullMarked;
