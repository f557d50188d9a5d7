/** What several back ends use to run commands and to reach the gateway. */
@NullMarked
package dev.sanityeval.environment.sandbox.shared;

import org.jspecify.annotations.NullMarked;
