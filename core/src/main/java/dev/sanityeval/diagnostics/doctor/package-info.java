/** {@code doctor}: finds problems in the environment before an agent runs into them. */
@NullMarked
package dev.sanityeval.diagnostics.doctor;

import org.jspecify.annotations.NullMarked;
