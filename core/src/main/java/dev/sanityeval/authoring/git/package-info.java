/** {@code task from-git}: tasks mined from a repository's history. */
@NullMarked
package dev.sanityeval.authoring.git;

import org.jspecify.annotations.NullMarked;
