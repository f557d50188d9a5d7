/** Behaviour cases: their YAML files, their assertions, and what those find in a trial. */
@NullMarked
package dev.sanityeval.cases;

import org.jspecify.annotations.NullMarked;
