/** The one place that starts and ends processes. */
@NullMarked
package dev.sanityeval.process;

import org.jspecify.annotations.NullMarked;
