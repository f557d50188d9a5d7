/** Finds out how a project is built and tested, and on which runtime. */
@NullMarked
package dev.sanityeval.authoring.project;

import org.jspecify.annotations.NullMarked;
