/** The native agent: the harness's own loop and tools around a bare model. */
@NullMarked
package dev.sanityeval.agent.nativeloop;

import org.jspecify.annotations.NullMarked;
