/** Finds an agent by its name, and lists the agents. */
@NullMarked
package dev.sanityeval.agent.catalog;

import org.jspecify.annotations.NullMarked;
