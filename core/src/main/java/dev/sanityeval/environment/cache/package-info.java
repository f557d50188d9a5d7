/** The cache folder, and the conda-forge packages that are installed into it. */
@NullMarked
package dev.sanityeval.environment.cache;

import org.jspecify.annotations.NullMarked;
