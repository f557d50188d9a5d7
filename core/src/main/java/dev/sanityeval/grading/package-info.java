/** What every way of grading shares. */
@NullMarked
package dev.sanityeval.grading;

import org.jspecify.annotations.NullMarked;
