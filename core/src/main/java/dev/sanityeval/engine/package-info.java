/** Docker and Podman, by their own command lines: what an engine can do, and its images. */
@NullMarked
package dev.sanityeval.engine;

import org.jspecify.annotations.NullMarked;
