/** The pipeline: plan, schedule, run each trial's stages, and keep the journal. */
@NullMarked
package dev.sanityeval.run;

import org.jspecify.annotations.NullMarked;
