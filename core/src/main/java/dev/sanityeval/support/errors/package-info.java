/** The exceptions that stop a command, and its progress messages. */
@NullMarked
package dev.sanityeval.support.errors;

import org.jspecify.annotations.NullMarked;
