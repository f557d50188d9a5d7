/** The faults of a machine that an agent would meet in a project folder, found before a run. */
@NullMarked
package dev.sanityeval.doctor;

import org.jspecify.annotations.NullMarked;
