/** Runs a plan on several machines, through Temporal. A run on one machine loads none of it. */
@NullMarked
package dev.sanityeval.cluster;

import org.jspecify.annotations.NullMarked;
