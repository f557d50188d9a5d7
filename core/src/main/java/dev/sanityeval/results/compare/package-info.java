/** Agents side by side: pass rates, paired tests, and how their set-ups differ. */
@NullMarked
package dev.sanityeval.results.compare;

import org.jspecify.annotations.NullMarked;
