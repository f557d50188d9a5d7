/** Readers of test report formats: TAP, JUnit XML, go test and libtest. */
@NullMarked
package dev.sanityeval.grading.reports;

import org.jspecify.annotations.NullMarked;
