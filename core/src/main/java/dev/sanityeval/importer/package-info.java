/** Turns what was written for other tools into task folders. */
@NullMarked
package dev.sanityeval.importer;

import org.jspecify.annotations.NullMarked;
