/** The limit on what a sandbox writes, kept without quota support in the file system. */
@NullMarked
package dev.sanityeval.environment.disk;

import org.jspecify.annotations.NullMarked;
