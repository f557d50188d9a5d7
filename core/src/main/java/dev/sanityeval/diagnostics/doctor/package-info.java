/** {@code doctor}: faults of the machine that an agent would meet, found before a run. */
@NullMarked
package dev.sanityeval.diagnostics.doctor;

import org.jspecify.annotations.NullMarked;
