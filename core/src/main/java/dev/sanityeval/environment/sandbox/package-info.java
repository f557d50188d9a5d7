/** The sandbox interfaces and specs. Each back end has its own package below this one. */
@NullMarked
package dev.sanityeval.environment.sandbox;

import org.jspecify.annotations.NullMarked;
