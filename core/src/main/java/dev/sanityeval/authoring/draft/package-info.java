/** What all importers share: reading a foreign folder, and writing a task whole or not at all. */
@NullMarked
package dev.sanityeval.authoring.draft;

import org.jspecify.annotations.NullMarked;
