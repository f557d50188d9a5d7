/** Files, trees, hashes, JSON, and streams that are capped and redacted. */
@NullMarked
package dev.sanityeval.support.io;

import org.jspecify.annotations.NullMarked;
