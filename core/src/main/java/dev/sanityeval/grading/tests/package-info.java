/** Grading test by test, against what the reference solution passes. */
@NullMarked
package dev.sanityeval.grading.tests;

import org.jspecify.annotations.NullMarked;
