/** Files, trees, hashes and JSON, as every other package stores them. */
@NullMarked
package dev.sanityeval.storage;

import org.jspecify.annotations.NullMarked;
