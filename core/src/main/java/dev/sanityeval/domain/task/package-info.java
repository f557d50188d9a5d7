/** Tasks: their task.toml, their files, and selecting them. */
@NullMarked
package dev.sanityeval.domain.task;

import org.jspecify.annotations.NullMarked;
