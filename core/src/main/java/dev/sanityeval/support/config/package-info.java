/** The user's environment and settings, each value with its origin. */
@NullMarked
package dev.sanityeval.support.config;

import org.jspecify.annotations.NullMarked;
