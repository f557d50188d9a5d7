/** A person's own work on a task: workspaces, test runs on them, and clearing up afterwards. */
@NullMarked
package dev.sanityeval.session;

import org.jspecify.annotations.NullMarked;
