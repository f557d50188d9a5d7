/** Third-party command-line agents, run inside a sandbox. */
@NullMarked
package dev.sanityeval.agent.cli;

import org.jspecify.annotations.NullMarked;
