/** Grading by assertions: behaviour cases and their YAML files. */
@NullMarked
package dev.sanityeval.grading.cases;

import org.jspecify.annotations.NullMarked;
