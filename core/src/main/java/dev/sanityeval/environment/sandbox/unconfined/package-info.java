/** The back end of {@code --no-sandbox}. */
@NullMarked
package dev.sanityeval.environment.sandbox.unconfined;

import org.jspecify.annotations.NullMarked;
