/** What every agent implements, and what it is told. */
@NullMarked
package dev.sanityeval.agent;

import org.jspecify.annotations.NullMarked;
