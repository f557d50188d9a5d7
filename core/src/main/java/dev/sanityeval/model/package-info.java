/** Model wire protocols, and the scripts that stand in for a model. */
@NullMarked
package dev.sanityeval.model;

import org.jspecify.annotations.NullMarked;
