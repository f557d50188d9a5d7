/** The one place that starts and ends processes. */
@NullMarked
package dev.sanityeval.support.process;

import org.jspecify.annotations.NullMarked;
