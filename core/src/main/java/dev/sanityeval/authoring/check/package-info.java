/** {@code task new} and {@code task check}: a template, and the check that a task is sound. */
@NullMarked
package dev.sanityeval.authoring.check;

import org.jspecify.annotations.NullMarked;
