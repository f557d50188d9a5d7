/** Reads what an agent left as untrusted: the solution, its diff, and edits to protected files. */
@NullMarked
package dev.sanityeval.grading.workspace;

import org.jspecify.annotations.NullMarked;
