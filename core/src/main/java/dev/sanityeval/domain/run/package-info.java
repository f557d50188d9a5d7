/** What a run set out to do, as run-config.json stores it. */
@NullMarked
package dev.sanityeval.domain.run;

import org.jspecify.annotations.NullMarked;
