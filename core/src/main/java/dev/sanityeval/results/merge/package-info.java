/** {@code merge}: joins the shards of a plan. */
@NullMarked
package dev.sanityeval.results.merge;

import org.jspecify.annotations.NullMarked;
