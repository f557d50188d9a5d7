/** Joins the shards of a plan. */
@NullMarked
package dev.sanityeval.merge;

import org.jspecify.annotations.NullMarked;
