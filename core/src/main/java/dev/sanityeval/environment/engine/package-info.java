/** Docker and Podman, through their own command lines: what an engine can do, and its images. */
@NullMarked
package dev.sanityeval.environment.engine;

import org.jspecify.annotations.NullMarked;
