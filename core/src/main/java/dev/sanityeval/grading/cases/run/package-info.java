/** The grader of cases: one trial of a case, and its regrade. */
@NullMarked
package dev.sanityeval.grading.cases.run;

import org.jspecify.annotations.NullMarked;
