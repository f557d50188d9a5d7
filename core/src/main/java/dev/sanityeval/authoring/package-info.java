/** Tools for people who write tasks: a scaffold, and the proof that a task is sound. */
@NullMarked
package dev.sanityeval.authoring;

import org.jspecify.annotations.NullMarked;
