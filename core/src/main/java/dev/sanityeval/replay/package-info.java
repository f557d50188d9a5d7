/** What stands in for the model in a case: its script, or a recording of a live run. */
@NullMarked
package dev.sanityeval.replay;

import org.jspecify.annotations.NullMarked;
