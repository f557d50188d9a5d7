/** A run's results in other tools' formats. */
@NullMarked
package dev.sanityeval.export;

import org.jspecify.annotations.NullMarked;
