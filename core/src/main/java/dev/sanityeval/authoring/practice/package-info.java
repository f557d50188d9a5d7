/** {@code init}, {@code run} and {@code clean}: a person tries a task by hand. */
@NullMarked
package dev.sanityeval.authoring.practice;

import org.jspecify.annotations.NullMarked;
