/** From what an agent left to a verdict: integrity, solution files, test reports and the score. */
@NullMarked
package dev.sanityeval.grade;

import org.jspecify.annotations.NullMarked;
