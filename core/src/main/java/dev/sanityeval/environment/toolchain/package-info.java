/** Languages as data: pinned compilers, warm caches and tasks' dependencies. */
@NullMarked
package dev.sanityeval.environment.toolchain;

import org.jspecify.annotations.NullMarked;
