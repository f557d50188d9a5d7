/** What Linux knows of files and mounts, where Java has no API for it. */
@NullMarked
package dev.sanityeval.support.linux;

import org.jspecify.annotations.NullMarked;
