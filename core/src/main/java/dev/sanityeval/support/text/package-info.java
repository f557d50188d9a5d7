/** Finding places in source code. */
@NullMarked
package dev.sanityeval.support.text;

import org.jspecify.annotations.NullMarked;
