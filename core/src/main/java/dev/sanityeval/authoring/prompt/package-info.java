/** Writes a fair prompt for a commit, and leaves out the tests that it cannot make fair. */
@NullMarked
package dev.sanityeval.authoring.prompt;

import org.jspecify.annotations.NullMarked;
