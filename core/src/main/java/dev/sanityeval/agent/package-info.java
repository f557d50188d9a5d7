/** Who works on a task: the harness's own agents, and third-party programs. */
@NullMarked
package dev.sanityeval.agent;

import org.jspecify.annotations.NullMarked;
