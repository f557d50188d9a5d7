/** report.html: one file that needs nothing else. */
@NullMarked
package dev.sanityeval.page;

import org.jspecify.annotations.NullMarked;
