/** Task folders: reading, checking and selecting them. */
@NullMarked
package dev.sanityeval.task;

import org.jspecify.annotations.NullMarked;
