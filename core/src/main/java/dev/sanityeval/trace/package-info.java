/** What leaves a sandbox: logs and tool calls, capped and redacted. */
@NullMarked
package dev.sanityeval.trace;

import org.jspecify.annotations.NullMarked;
