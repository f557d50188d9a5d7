/** {@code task import harbor}. */
@NullMarked
package dev.sanityeval.authoring.harbor;

import org.jspecify.annotations.NullMarked;
