/** The Docker and Podman back end. */
@NullMarked
package dev.sanityeval.environment.sandbox.container;

import org.jspecify.annotations.NullMarked;
