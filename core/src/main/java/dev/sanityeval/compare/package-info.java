/** Agents side by side: their rates, their paired differences, and what makes them unlike. */
@NullMarked
package dev.sanityeval.compare;

import org.jspecify.annotations.NullMarked;
