/** What every command starts from. */
@NullMarked
package dev.sanityeval.environment;

import org.jspecify.annotations.NullMarked;
